# The pod's claim is gone.
# says: Pod shop/db
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, $patch: delete}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {nodeName: null}
status:
  phase: Pending
  conditions:
    - {type: Ready, status: "False"}
    - {type: PodScheduled, status: "False", message: 'persistentvolumeclaim "data" not found'}
