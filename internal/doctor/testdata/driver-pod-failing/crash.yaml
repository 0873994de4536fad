# The controller crashes, with a message that must stay text.
# says: no credentials\x1b[2J in /etc/cloud
# says: logs -n storage pod/disk-controller-1-a -c plugin --previous
# says: PersistentVolumeClaim shop/data
apiVersion: v1
kind: Pod
metadata: {name: disk-controller-1-a, namespace: storage}
status:
  phase: Pending
  conditions: [{type: Ready, status: "False"}]
  containerStatuses:
    - {name: plugin, state: {waiting: {reason: CrashLoopBackOff, message: "no credentials\u001b[2J\nin /etc/cloud"}}}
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
