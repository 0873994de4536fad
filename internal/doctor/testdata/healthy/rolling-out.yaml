# Half of the node plugins are new.
# says: No problems so far. Looked at 1 driver, 1 claim and 1 pod with volumes. Still rolling out: DaemonSet storage/disk-node.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage}

status: {updatedNumberScheduled: 1}
