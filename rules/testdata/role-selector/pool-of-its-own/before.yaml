# Only worker is widened to other spellings.
# cluster: rke1
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/agent: "true"}
      containers: [{name: controller}]
