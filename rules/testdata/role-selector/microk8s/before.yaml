# MicroK8s has a label of its own.
# cluster: microk8s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      containers: [{name: controller}]
