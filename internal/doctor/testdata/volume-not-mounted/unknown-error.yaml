# The driver's error is older than the kubelet's summary.
# says: the array is in maintenance
# says: pod/disk-node-b
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: v1
kind: Event
metadata: {name: db.failedmount, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:58:00Z"
message: 'MountVolume.SetUp failed for volume "pvc-1" : rpc error: the array is in maintenance'
---
apiVersion: v1
kind: Event
metadata: {name: db.summary, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'Unable to attach or mount volumes: unmounted volumes=[data]: timed out waiting for the condition'
