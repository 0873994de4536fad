# The same with a read-only volume.
# finds: wrong-root volume-empty
# says: nothing is lost
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {volumes: [{name: data, persistentVolumeClaim: {readOnly: true}}]}
