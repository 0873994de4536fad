# Auto Mode must be asked for.
# cluster: managed
# drivers: ebs.csi.eks.amazonaws.com
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/aws-ebs
