# A pod came half a minute ago, and its first mount failed.
# says: No problems so far. Looked at 1 driver, 1 claim and 1 pod with volumes. Too young to judge: 1.
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
status: {phase: Pending, startTime: "2030-01-01T11:59:30Z"}
---
apiVersion: v1
kind: Event
metadata: {name: db.failedmount, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : driver name disk.example.test not found in the list of registered CSI drivers'
