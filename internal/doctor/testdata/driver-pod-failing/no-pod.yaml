# The event has expired, and the condition stays.
# says: exceeded quota
{apiVersion: v1, kind: Pod, metadata: {name: disk-controller-1-a, namespace: storage}, $patch: delete}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-controller, namespace: storage}

status: {replicas: 0, updatedReplicas: 0, conditions: [{type: ReplicaFailure, status: "True", message: exceeded quota}]}
