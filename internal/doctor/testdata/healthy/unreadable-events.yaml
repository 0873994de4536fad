# Events may not be listed.
# says: Not checked: the cluster's own errors
# says: No problems in what could be checked.
apiVersion: v1
kind: ConfigMap
metadata: {name: csi-tailor-doctor}
data: {unavailable.events: no permission to list them}
