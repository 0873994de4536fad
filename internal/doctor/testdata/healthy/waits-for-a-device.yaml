# That is not storage.
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedPrepareDynamicResources
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'Failed to prepare dynamic resources'
