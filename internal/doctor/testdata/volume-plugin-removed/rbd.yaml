# A static volume outlived its plugin.
# says: rbd.csi.ceph.com
# says: Pod shop/db on b
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-1}, spec: {csi: null, rbd: {image: one}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop}, status: {phase: Pending}}
