# Only a taint's name speaks of volumes.
# says: No problems found.
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
spec: {nodeName: null}
status:
  phase: Pending
  conditions:
    - {type: Ready, status: "False"}
    - {type: PodScheduled, status: "False", message: '0/2 nodes are available: 2 node(s) had untolerated taint {dedicated: volume-server}.'}
