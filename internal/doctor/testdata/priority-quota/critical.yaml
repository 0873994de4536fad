# The priority class needs a quota.
# says: ResourceQuota
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage}

status: {currentNumberScheduled: 0}
---
{apiVersion: v1, kind: Pod, metadata: {name: disk-node-a, namespace: storage}, $patch: delete}
---
{apiVersion: v1, kind: Pod, metadata: {name: disk-node-b, namespace: storage}, $patch: delete}
---
apiVersion: v1
kind: Event
metadata: {name: disk-node.failedcreate, namespace: storage}
involvedObject: {kind: DaemonSet, name: disk-node}
type: Warning
reason: FailedCreate
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'Error creating: insufficient quota to match these scopes: [{PriorityClass In [system-node-critical]}]'
