# The subPath that fails is a ConfigMap's.
# says: No problems found.
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop}
status:
  phase: Pending
  containerStatuses: [{name: db, state: {waiting: {reason: CreateContainerConfigError, message: 'failed to prepare subPath for volumeMount "settings"'}}}]
