# The claim names a class that does not exist.
# says: The classes are: fast.
# says: Pod shop/db
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {volumeName: null, storageClassName: fats}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {nodeName: null}
status:
  phase: Pending
  conditions:
    - {type: Ready, status: "False"}
    - {type: PodScheduled, status: "False", message: '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.'}
