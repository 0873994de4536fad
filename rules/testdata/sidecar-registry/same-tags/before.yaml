# Each of these tags is in the new registry.
# cluster: k3s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      initContainers: [{name: probe, image: "quay.io/k8scsi/livenessprobe:v2.1.0"}]
      containers:
        - {name: provisioner, image: "quay.io/k8scsi/csi-provisioner:v2.0.4"}
        - {name: resizer, image: "k8s.gcr.io/sig-storage/csi-resizer:v1.4.0"}
        - {name: proxy, image: "gcr.io/kubebuilder/kube-rbac-proxy:v0.13.1"}
