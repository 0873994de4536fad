# No node has the legacy label.
# cluster: k3s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {kubernetes.io/role: master}
      containers: [{name: controller}]
