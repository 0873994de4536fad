# The volume's old node is down.
# says: taint node a node.kubernetes.io/out-of-service
{apiVersion: v1, kind: Node, metadata: {name: a}, status: {conditions: [{type: Ready, status: Unknown}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-a}
spec: {nodeName: a, source: {persistentVolumeName: pvc-1}}
status: {attached: true}
---
apiVersion: v1
kind: Event
metadata: {name: db.failedattachvolume, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedAttachVolume
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'Multi-Attach error for volume "pvc-1" Volume is already exclusively attached to one node'
