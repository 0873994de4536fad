# IBM's OpenShift has no control-plane nodes, whatever its labels say.
# cluster: roks
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      containers: [{name: controller}]
