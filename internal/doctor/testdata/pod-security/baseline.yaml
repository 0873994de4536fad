# The namespace's level forbids hostPaths.
# says: pod-security.kubernetes.io/enforce=privileged
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage}

status: {currentNumberScheduled: 0}
---
{apiVersion: v1, kind: Pod, metadata: {name: disk-node-a, namespace: storage}, $patch: delete}
---
{apiVersion: v1, kind: Pod, metadata: {name: disk-node-b, namespace: storage}, $patch: delete}
---
{apiVersion: v1, kind: Namespace, metadata: {name: storage, labels: {pod-security.kubernetes.io/enforce: baseline}}}
