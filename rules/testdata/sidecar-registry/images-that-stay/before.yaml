# None of these is known to be the same image elsewhere.
# cluster: k3s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - {name: unpublished, image: "quay.io/k8scsi/csi-node-driver-registrar:v1.1.0"}
        - {name: canary, image: "quay.io/k8scsi/csi-resizer:canary"}
        - {name: untagged, image: quay.io/k8scsi/csi-resizer}
        - {name: digest, image: "quay.io/k8scsi/csi-resizer:v1.0.0@sha256:0123"}
        - {name: mirror, image: "mirror.example/quay.io/k8scsi/csi-resizer:v1.0.0"}
        - {name: driver, image: "quay.io/k8scsi/mock-driver:v1.0.0"}
        - {name: preloaded, image: "k8s.gcr.io/sig-storage/csi-resizer:v1.4.0", imagePullPolicy: Never}
        - {name: frozen, image: "k8s.gcr.io/sig-storage/nfsplugin:v4.0.0"}
