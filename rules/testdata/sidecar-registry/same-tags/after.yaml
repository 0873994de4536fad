apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - image: registry.k8s.io/sig-storage/csi-provisioner:v2.0.4
        name: provisioner
      - image: registry.k8s.io/sig-storage/csi-resizer:v1.4.0
        name: resizer
      - image: registry.k8s.io/kubebuilder/kube-rbac-proxy:v0.13.1
        name: proxy
      initContainers:
      - image: registry.k8s.io/sig-storage/livenessprobe:v2.1.0
        name: probe
