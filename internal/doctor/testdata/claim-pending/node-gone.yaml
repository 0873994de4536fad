# The node that the scheduler chose was removed.
# says: volume.kubernetes.io/selected-node-
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop, annotations: {volume.kubernetes.io/selected-node: c}}
spec: {volumeName: null}
status: {phase: Pending}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, $patch: delete}
