# The mount is at both paths.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
  annotations:
    csi-tailor.io/keep-stock-mounts: "true"
spec:
  template:
    spec:
      containers:
        - name: plugin
          volumeMounts: [{name: pods, mountPath: /var/lib/kubelet/pods, mountPropagation: Bidirectional}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
