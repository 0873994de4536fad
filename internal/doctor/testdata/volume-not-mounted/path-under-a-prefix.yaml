# The path suggests another root, but the error is not that it is missing.
# finds: volume-not-mounted root-unknown
# says: no space left
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: null}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, annotations: null}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : mkdir /noderoot/var/lib/kubelet/plugins/kubernetes.io/csi/d/1/globalmount: no space left on device'
