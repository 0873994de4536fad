# The claim was deleted and made again.
# says: kubectl patch pv pvc-1
apiVersion: v1
kind: PersistentVolume
metadata: {name: pvc-1}
spec: {claimRef: {namespace: shop, name: data}}
status: {phase: Released}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {volumeName: null, storageClassName: manual}
status: {phase: Pending}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, $patch: delete}
