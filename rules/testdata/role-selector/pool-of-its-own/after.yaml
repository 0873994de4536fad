# role-selector: nodeSelector: no node has the required role and meets the other constraints, so no pod can be scheduled; managed clusters have no control-plane nodes. Drop the role from the manifest, or label a node
apiVersion: apps/v1
kind: DaemonSet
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
              - key: node-role.kubernetes.io/agent
                operator: Exists
      containers:
      - name: controller
