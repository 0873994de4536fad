# The only node that it selects is tainted.
# says: add a toleration
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-controller, namespace: storage}
spec: {template: {spec: {nodeSelector: {node-role.kubernetes.io/control-plane: "true"}}}}
---
apiVersion: v1
kind: Node
metadata: {name: a}
spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}
