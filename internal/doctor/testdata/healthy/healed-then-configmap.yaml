# Its volume has been mounted since.
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {volumes: [{name: settings, configMap: {name: settings}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:06:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : not found in the list of registered CSI drivers'
---
apiVersion: v1
kind: Event
metadata: {name: db.b, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.SetUp failed for volume "settings" : configmap "settings" not found'
