# One of two volumes fails.
# says: bad superblock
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
apiVersion: v1
kind: Event
metadata: {name: db.a, namespace: shop}
involvedObject: {kind: Pod, name: db}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.MountDevice failed for volume "pvc-1" : bad superblock'
