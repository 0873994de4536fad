# A running pod still has the event of its slow start.
# says: No problems found.
apiVersion: v1
kind: Event
metadata: {name: db.failedmount, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : driver name disk.example.test not found in the list of registered CSI drivers'
