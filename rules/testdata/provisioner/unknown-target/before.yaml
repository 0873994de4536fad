# The annotation cannot pick just any driver.
# cluster: managed
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
  annotations:
    csi-tailor.io/provisioner: ebs.csi.eks.amazonaws.com
provisioner: kubernetes.io/gce-pd
