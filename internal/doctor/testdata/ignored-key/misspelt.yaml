# The only opt-in is misspelt.
# says: csi-tailor.io/mode
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage, annotations: {csi-tailor.io/mod: enforce}}
