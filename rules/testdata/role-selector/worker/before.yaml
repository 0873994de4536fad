# kops calls its workers node.
# cluster: kops
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/worker: "true"}
      containers: [{name: controller}]
