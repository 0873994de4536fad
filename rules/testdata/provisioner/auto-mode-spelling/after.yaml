allowedTopologies:
- matchLabelExpressions:
  - key: eks.amazonaws.com/compute-type
    values:
    - auto
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  annotations:
    csi-tailor.io/provisioner: ebs.csi.eks.amazonaws.com
  name: example
parameters:
  allowAutoIOPSPerGBIncrease: "true"
  encrypted: "true"
  iopsPerGB: "10"
  kmsKeyId: key
  type: io1
provisioner: ebs.csi.eks.amazonaws.com
