# RKE1's taint has the value true.
# cluster: rke1
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      tolerations: [{key: node-role.kubernetes.io/controlplane, effect: NoSchedule}]
      containers: [{name: controller}]
