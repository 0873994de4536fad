# Argo CD owns the node plugin.
# says: In Git, give it these annotations: csi-tailor.io/mode: "enforce"
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, $patch: delete}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage, annotations: {argocd.argoproj.io/tracking-id: storage}}
