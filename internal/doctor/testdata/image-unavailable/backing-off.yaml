# Between attempts, only an event has the cause.
# says: unknown authority
apiVersion: v1
kind: Pod
metadata: {name: disk-node-b, namespace: storage}
status:
  phase: Pending
  conditions: [{type: Ready, status: "False"}]
  containerStatuses: [{name: plugin, image: "example.test/disk:1", state: {waiting: {reason: ImagePullBackOff, message: Back-off pulling image}}}]
---
apiVersion: v1
kind: Event
metadata: {name: disk-node-b.failed, namespace: storage}
involvedObject: {kind: Pod, name: disk-node-b}
type: Warning
reason: Failed
lastTimestamp: "2030-01-01T11:56:00Z"
message: 'Failed to pull image "example.test/disk:1": certificate signed by unknown authority'
