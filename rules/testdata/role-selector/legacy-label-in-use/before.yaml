# These nodes still have the legacy label.
# cluster: kops-1.23
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {kubernetes.io/role: master}
      containers: [{name: controller}]
