# The runtime refuses a Bidirectional mount.
# says: mount --make-rshared /
apiVersion: v1
kind: Pod
metadata: {name: disk-node-b, namespace: storage}
status:
  phase: Pending
  conditions: [{type: Ready, status: "False"}]
  containerStatuses:
    - {name: plugin, state: {waiting: {reason: CreateContainerError, message: 'path "/var/lib/kubelet/pods" is mounted on "/" but it is not a shared mount'}}}
