# It can be pulled again, and still cannot work.
# cluster: k3s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      containers: [{name: attacher, image: "quay.io/k8scsi/csi-attacher:v2.2.0"}]
