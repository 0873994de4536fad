# An unrelated event is all that is left.
# says: disk is gone
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-b}
spec: {nodeName: b, source: {persistentVolumeName: pvc-1}}
status: {attached: false, attachError: {message: the disk is gone}}
---
apiVersion: v1
kind: Event
metadata: {name: db.networknotready, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: NetworkNotReady
lastTimestamp: "2030-01-01T11:55:00Z"
message: 'network is not ready'
