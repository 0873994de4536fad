# Somebody deleted the volume.
# says: pvc-1 is gone
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-1}, $patch: delete}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, status: {phase: Lost}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, $patch: delete}
