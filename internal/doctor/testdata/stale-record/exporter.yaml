# An earlier version moved the mount of a program with a built-in path.
# finds: stale-record webhook-missing
# says: took away its mounts
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: v1, kind: Node, metadata: {name: b, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
---
{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: disk-node, namespace: storage}, $patch: delete}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: exporter, namespace: metrics}
spec:
  template:
    metadata:
      annotations:
        csi-tailor.io/record: '{"version":1,"root":"/data/kubelet","paths":[{"field":"hostPath","name":"resources"},
          {"field":"volumeMounts","container":"exporter","name":"/var/lib/kubelet/pod-resources"}]}'
    spec:
      containers: [{name: exporter, volumeMounts: [{name: resources, mountPath: /data/kubelet/pod-resources}]}]
      volumes: [{name: resources, hostPath: {path: /data/kubelet/pod-resources}}]
