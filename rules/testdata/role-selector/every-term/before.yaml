# The role goes into each term, and the empty one stays empty.
# cluster: k3s
apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      nodeSelector: {node-role.kubernetes.io/etcd: ""}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: zone, operator: DoesNotExist}]
              - {}
              - matchFields: [{key: metadata.name, operator: In, values: [cp]}]
      containers: [{name: controller}]
