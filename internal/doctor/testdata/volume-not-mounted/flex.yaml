# says: Permission denied
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {volumes: [{name: share, flexVolume: {driver: example/cifs}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.SetUp failed for volume "share" : Permission denied'
