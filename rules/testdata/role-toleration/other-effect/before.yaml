# Tolerating NoExecute says nothing of NoSchedule.
# cluster: kubeadm
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      tolerations: [{key: node-role.kubernetes.io/master, operator: Exists, effect: NoExecute}]
      containers: [{name: controller}]
