# The only class is not the default.
# says: storageclass fast storageclass.kubernetes.io/is-default-class=true
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast, annotations: null}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {volumeName: null, storageClassName: null}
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
