# The driver takes this only for snapshots.
# cluster: managed
# drivers: ebs.csi.aws.com
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/aws-ebs
parameters: {outpostArn: example}
