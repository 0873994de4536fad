# The wait is repeated, and so is the latest event.
# says: has begun, and has not finished
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {volumeName: null}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {nodeName: null}
status: {phase: Pending}
---
apiVersion: v1
kind: Event
metadata: {name: data.a, namespace: shop}
involvedObject: {kind: PersistentVolumeClaim, name: data}
type: Normal
reason: Provisioning
lastTimestamp: "2030-01-01T11:40:00Z"
message: 'External provisioner is provisioning volume'
---
apiVersion: v1
kind: Event
metadata: {name: data.b, namespace: shop}
involvedObject: {kind: PersistentVolumeClaim, name: data}
type: Normal
reason: ExternalProvisioning
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'Waiting for a volume to be created'
