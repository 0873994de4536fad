# A later release wrote the record.
# finds: bad-record webhook-missing
# says: cannot be read
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage}
spec: {template: {metadata: {annotations: {csi-tailor.io/record: '{"version":99}'}}}}
