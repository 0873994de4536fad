allowedTopologies:
- matchLabelExpressions:
  - key: topology.gke.io/zone
    values:
    - b
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: pd.csi.storage.gke.io
