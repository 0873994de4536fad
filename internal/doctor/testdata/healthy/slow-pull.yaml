# The attach error has healed, and a large image is being pulled.
# says: No problems found.
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-b}
spec: {nodeName: b, source: {persistentVolumeName: pvc-1}}
status: {attached: true}
---
apiVersion: v1
kind: Event
metadata: {name: db.failedattachvolume, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedAttachVolume
lastTimestamp: "2030-01-01T11:50:00Z"
message: 'Multi-Attach error for volume "pvc-1"'
---
apiVersion: v1
kind: Event
metadata: {name: db.pulling, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Normal
reason: Pulling
lastTimestamp: "2030-01-01T11:52:00Z"
message: 'Pulling image "db"'
