# external-provisioner knows all of these.
# cluster: managed
# drivers: ebs.csi.aws.com
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/aws-ebs
parameters:
  csi.storage.k8s.io/secret-name: example
  csi.storage.k8s.io/secret-namespace: example
  csi.storage.k8s.io/controller-modify-secret-name: example
  csi.storage.k8s.io/controller-modify-secret-namespace: example
