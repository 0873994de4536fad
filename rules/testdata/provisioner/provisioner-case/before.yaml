# The API server accepts this name, and nothing serves it.
# cluster: managed
# drivers: ebs.csi.aws.com
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: Kubernetes.io/aws-ebs
