# The class works through migration.
# says: rewrite --rules=provisioner
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: pd}, provisioner: kubernetes.io/gce-pd}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: pd.csi.storage.gke.io}}
