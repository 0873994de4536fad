# Each error names its own claim.
# says: Found 1 problem.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {volumeName: null}
status: {phase: Pending}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, $patch: delete}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: logs, namespace: shop, creationTimestamp: "2030-01-01T11:00:00Z"}
spec: {storageClassName: fast}
---
apiVersion: v1
kind: Event
metadata: {name: data.provisioningfailed, namespace: shop}
involvedObject: {kind: PersistentVolumeClaim, name: data}
type: Warning
reason: ProvisioningFailed
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'cannot create shop-data: unauthorized'
---
apiVersion: v1
kind: Event
metadata: {name: logs.provisioningfailed, namespace: shop}
involvedObject: {kind: PersistentVolumeClaim, name: logs}
type: Warning
reason: ProvisioningFailed
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'cannot create shop-logs: unauthorized'
