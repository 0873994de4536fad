# A kubelet can give itself MicroK8s's label.
# cluster: impostor
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      containers: [{name: controller}]
