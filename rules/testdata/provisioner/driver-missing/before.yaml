# The warning names the driver, and other fields stay.
# cluster: managed
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/gce-pd
reclaimPolicy: Retain
mountOptions: [noatime]
parameters: {zone: europe-west1-b}
