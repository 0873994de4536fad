# The volume's zone has no node.
# says: zone in (north), which 0 of 2 nodes meet
apiVersion: v1
kind: PersistentVolume
metadata: {name: pvc-1}
spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [north]}]}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {nodeName: null}
status:
  phase: Pending
  conditions:
    - {type: Ready, status: "False"}
    - {type: PodScheduled, status: "False", message: "0/2 nodes are available: 2 node(s) didn't match PersistentVolume's node affinity."}
