# The attacher needs a beta API.
# says: csi-attacher v2.2.0 needs an API that Kubernetes 1.22 dropped
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-controller, namespace: storage}
spec: {template: {spec: {containers: [{name: attacher, image: "registry.k8s.io/sig-storage/csi-attacher:v2.2.0"}]}}}
