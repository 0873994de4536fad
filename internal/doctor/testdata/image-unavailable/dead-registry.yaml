# The registrar's registry is gone.
# says: +  image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.0.1
# says: csi-tailor.io/rules=default,sidecar-registry
# says: Pod shop/db on b
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage}
spec: {template: {spec: {containers: [{name: registrar, image: "quay.io/k8scsi/csi-node-driver-registrar:v2.0.1"}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: disk-node-b, namespace: storage}
status:
  phase: Pending
  conditions: [{type: Ready, status: "False"}]
  containerStatuses:
    - {name: registrar, state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "quay.io/k8scsi/csi-node-driver-registrar:v2.0.1"'}}}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: b}, spec: {drivers: null}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: v1
kind: Event
metadata: {name: db.failedmount, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : driver name disk.example.test not found in the list of registered CSI drivers'
