# Both keys are one role.
# cluster: k3s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/master: "", node-role.kubernetes.io/control-plane: "", disk: ssd}
      containers: [{name: controller}]
