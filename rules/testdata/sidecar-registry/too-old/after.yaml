# sidecar-registry: containers[attacher].image: csi-attacher v2.2.0 needs an API that Kubernetes 1.22 dropped, so no volume is attached; upgrade the driver to a release with v3.0.0 or later
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - image: registry.k8s.io/sig-storage/csi-attacher:v2.2.0
        name: attacher
