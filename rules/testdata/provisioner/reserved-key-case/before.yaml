# external-provisioner would reject it.
# cluster: managed
# drivers: pd.csi.storage.gke.io
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/gce-pd
parameters: {csi.storage.k8s.io/fsType: xfs}
