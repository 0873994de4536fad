apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
parameters:
  csi.storage.k8s.io/controller-modify-secret-name: example
  csi.storage.k8s.io/controller-modify-secret-namespace: example
  csi.storage.k8s.io/secret-name: example
  csi.storage.k8s.io/secret-namespace: example
provisioner: ebs.csi.aws.com
