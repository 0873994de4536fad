# Other values, negations and preferences mean what they say.
# cluster: k3s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/storage: fast}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: node-role.kubernetes.io/master, operator: DoesNotExist}, {key: node-role.kubernetes.io/etcd, operator: In, values: ["true", "false"]}]
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: node-role.kubernetes.io/master, operator: In, values: [""]}]}}
      containers: [{name: controller}]
