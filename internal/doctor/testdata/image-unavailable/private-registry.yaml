# The driver's own image needs a pull secret.
# says: 401 Unauthorized
# says: the pull secrets
apiVersion: v1
kind: Pod
metadata: {name: disk-node-b, namespace: storage}
status:
  phase: Pending
  conditions: [{type: Ready, status: "False"}]
  containerStatuses:
    - {name: plugin, state: {waiting: {reason: ErrImagePull, message: 'failed to resolve reference: 401 Unauthorized'}}}
