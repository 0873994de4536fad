# Its volume leaves it a node.
apiVersion: v1
kind: PersistentVolume
metadata: {name: pvc-1}
spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [west]}]}]}}}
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
lastTimestamp: "2030-01-01T11:59:00Z"
message: '0/2 nodes are available: 1 Insufficient cpu.'
