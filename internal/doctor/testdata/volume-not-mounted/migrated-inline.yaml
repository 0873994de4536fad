# Migration gives the volume a name of its own.
# says: wrong fs type
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: b}, spec: {drivers: [{name: ebs.csi.aws.com}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {volumes: [{name: old, awsElasticBlockStore: {volumeID: vol-1}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.MountDevice failed for volume "ebs.csi.aws.com-vol-1" : wrong fs type'
