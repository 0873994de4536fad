apiVersion: apps/v1
kind: Deployment
metadata:
  name: example
spec:
  template:
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: zone
                operator: DoesNotExist
              - key: node-role.kubernetes.io/etcd
                operator: Exists
            - {}
            - matchExpressions:
              - key: node-role.kubernetes.io/etcd
                operator: Exists
              matchFields:
              - key: metadata.name
                operator: In
                values:
                - cp
      containers:
      - name: controller
