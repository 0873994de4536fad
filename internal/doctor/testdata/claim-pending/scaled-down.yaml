# Somebody has stopped the controller.
# says: scale -n storage deployment/disk-controller --replicas=1
{apiVersion: apps/v1, kind: Deployment, metadata: {name: disk-controller, namespace: storage}, spec: {replicas: 0}}
---
{apiVersion: v1, kind: Pod, metadata: {name: disk-controller-1-a, namespace: storage}, $patch: delete}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {volumeName: null}
status: {phase: Pending}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, $patch: delete}
