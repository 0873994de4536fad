# The pod that waits is listed under the cause.
# finds: wrong-root driver-not-registered
# says: Pod shop/db on b
# says: +    path: /data/kubelet/pods
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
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
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: null}}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: b}, spec: {drivers: null}}
