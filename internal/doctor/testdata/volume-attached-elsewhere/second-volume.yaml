# Only the second volume is held, and the one event that is left is about something else.
# says: PersistentVolumeClaim shop/logs
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-2}, spec: {csi: {driver: disk.example.test, volumeHandle: disk-2}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: logs, namespace: shop}, spec: {volumeName: pvc-2}, status: {phase: Bound}}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {volumes: [{name: data}, {name: logs, persistentVolumeClaim: {claimName: logs}}]}
status: {phase: Pending}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: csi-1}, spec: {nodeName: b, source: {persistentVolumeName: pvc-1}}, status: {attached: true}}
---
{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: csi-2}, spec: {nodeName: a, source: {persistentVolumeName: pvc-2}}, status: {attached: true}}
---
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:50:00Z"
message: 'MountVolume.SetUp failed for volume "token" : failed to sync configmap cache'
