apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
parameters:
  iops: "100"
  tagSpecification_1: Team=Storage
  type: io1
provisioner: ebs.csi.aws.com
