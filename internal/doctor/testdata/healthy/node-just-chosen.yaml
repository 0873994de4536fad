# The pod waited an hour for a node, and provisioning has just begun.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop, annotations: {volume.kubernetes.io/selected-node: b}}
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
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedScheduling
lastTimestamp: "2030-01-01T11:58:00Z"
message: '0/2 nodes are available: 2 Insufficient cpu.'
---
apiVersion: v1
kind: Event
metadata: {name: data.b, namespace: shop}
involvedObject: {kind: PersistentVolumeClaim, name: data}
type: Normal
reason: ExternalProvisioning
firstTimestamp: "2030-01-01T11:59:57Z"
lastTimestamp: "2030-01-01T11:59:57Z"
message: 'Waiting for a volume to be created'
