# An operator owns the node plugin.
# says: set the TridentOrchestrator's spec.kubeletDir
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, $patch: delete}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage, ownerReferences: [{kind: TridentOrchestrator, name: trident}]}
