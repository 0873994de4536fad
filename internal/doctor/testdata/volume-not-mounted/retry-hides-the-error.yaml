# says: map failed
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:57:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : rpc error: code = Internal desc = map failed'
---
apiVersion: v1
kind: Event
metadata: {name: db.b, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : rpc error: code = Aborted desc = an operation already exists'
