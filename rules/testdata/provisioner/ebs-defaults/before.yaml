# io1 needs IOPS, and tag keys keep their case.
# cluster: managed
# drivers: ebs.csi.aws.com
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/aws-ebs
parameters: {Type: io1, tagSpecification_1: Team=Storage}
