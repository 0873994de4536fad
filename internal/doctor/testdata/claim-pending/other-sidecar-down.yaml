# The snapshotter has a Deployment of its own, and no part in this.
# finds: driver-pod-failing claim-pending
# says: secrets "key" not found
# says: logs -n storage deployment/disk-controller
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
type: Warning
reason: ProvisioningFailed
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'error getting secret key in namespace storage: secrets "key" not found'
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-backup, namespace: storage}
spec:
  selector: {matchLabels: {app: disk-backup}}
  template: {spec: {containers: [{name: snapshotter, args: [--csi-address=/csi/csi.sock]}]}}
status: {replicas: 1, updatedReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: disk-backup-1-a
  namespace: storage
  creationTimestamp: "2030-01-01T09:00:00Z"
  labels: {app: disk-backup}
  ownerReferences: [{kind: ReplicaSet, name: disk-backup-1, controller: true}]
spec: {nodeName: a}
status: {phase: Running, containerStatuses: [{name: snapshotter, state: {waiting: {reason: CrashLoopBackOff}}}]}
