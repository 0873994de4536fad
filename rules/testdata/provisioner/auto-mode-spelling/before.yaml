# Auto Mode gets its documented spellings.
# cluster: managed
# drivers: ebs.csi.eks.amazonaws.com
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
  annotations:
    csi-tailor.io/provisioner: ebs.csi.eks.amazonaws.com
provisioner: kubernetes.io/aws-ebs
parameters: {type: io1, iopspergb: "10", kmskeyid: key}
