# Only the attachment still has the error.
# says: not allowed to attach
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-b}
spec: {nodeName: b, source: {persistentVolumeName: pvc-1}}
status: {attached: false, attachError: {message: "rpc error: not allowed to attach"}}
