# provisioner: the CSI driver pd.csi.storage.gke.io is not installed; claims will stay Pending until it is
allowedTopologies:
- matchLabelExpressions:
  - key: topology.gke.io/zone
    values:
    - europe-west1-b
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
mountOptions:
- noatime
provisioner: pd.csi.storage.gke.io
reclaimPolicy: Retain
