# The driver's error ends as the kubelet's summary does.
# says: no disk at lun 0
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: v1
kind: Event
metadata: {name: db.failedmount, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:58:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : no disk at lun 0: timed out waiting for the condition'
---
apiVersion: v1
kind: Event
metadata: {name: db.summary, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'Unable to attach or mount volumes: unmounted volumes=[data]: timed out waiting for the condition'
