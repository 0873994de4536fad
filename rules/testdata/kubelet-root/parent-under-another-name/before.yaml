# /data/kubelet has no prefix to replace.
# cluster: k0s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: plugin
          args: [--pods=/data/kubelet/pods]
          volumeMounts: [{name: lib, mountPath: /data, mountPropagation: Bidirectional}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: lib, hostPath: {path: /var/lib}}
