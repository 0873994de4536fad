# Two claims fail for one reason.
# says: PersistentVolumeClaim shop/data
# says: PersistentVolumeClaim shop/logs
# says: quota exceeded
# says: deployment/disk-controller
# says: Found 1 problem.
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
status:
  phase: Pending
  conditions:
    - {type: Ready, status: "False"}
    - {type: PodScheduled, status: "False", message: '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.'}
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
message: 'rpc error: code = ResourceExhausted desc = quota exceeded (request 17)'
---
apiVersion: v1
kind: Event
metadata: {name: logs.provisioningfailed, namespace: shop}
involvedObject: {kind: PersistentVolumeClaim, name: logs}
type: Warning
reason: ProvisioningFailed
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'rpc error: code = ResourceExhausted desc = quota exceeded (request 18)'
