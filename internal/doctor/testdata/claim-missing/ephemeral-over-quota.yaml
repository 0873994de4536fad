# says: exceeded quota
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {nodeName: null, volumes: [{name: scratch, ephemeral: {}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedBinding
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'ephemeral volume scratch: create PVC db-scratch: exceeded quota: storage'
