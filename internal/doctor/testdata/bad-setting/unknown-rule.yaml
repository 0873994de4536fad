# There is no such rule.
# says: not one of the rules
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage, annotations: {csi-tailor.io/mode: enforce, csi-tailor.io/rules: all}}
