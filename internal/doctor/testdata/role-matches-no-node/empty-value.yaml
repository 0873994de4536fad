# The controller asks for an empty value. Its claim and pod are victims.
# says: PersistentVolumeClaim shop/data
# says: Pod shop/db
# says: operator: Exists
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-controller, namespace: storage}
spec: {template: {spec: {nodeSelector: {node-role.kubernetes.io/control-plane: ""}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: disk-controller-1-a, namespace: storage}
spec: {nodeName: null}
status:
  phase: Pending
  conditions:
    - {type: Ready, status: "False"}
    - {type: PodScheduled, status: "False", message: "0/2 nodes are available: 2 node(s) didn't match Pod's node affinity/selector."}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop}
spec: {volumeName: null}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {nodeName: null}
status:
  phase: Pending
  conditions:
    - {type: Ready, status: "False"}
    - {type: PodScheduled, status: "False", message: '0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims.'}
