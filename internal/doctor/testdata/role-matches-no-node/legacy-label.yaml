# No node has the legacy label.
# says: kubernetes.io/role=master
# says: key: node-role.kubernetes.io/control-plane
# says: csi-tailor.io/mode=enforce
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-controller, namespace: storage}
spec: {template: {spec: {nodeSelector: {kubernetes.io/role: master}}}}
