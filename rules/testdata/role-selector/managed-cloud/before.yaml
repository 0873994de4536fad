# The constraint is never dropped.
# cluster: managed
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/master: ""}
      containers: [{name: controller}]
