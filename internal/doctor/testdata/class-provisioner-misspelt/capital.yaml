# The name is in the wrong case.
# says: kubernetes.io/aws-ebs
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ebs}, provisioner: Kubernetes.io/aws-ebs}
