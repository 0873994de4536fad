# No mount is doubled.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: plugin
          volumeMounts: [{name: pods, mountPath: /var/lib/kubelet/pods}, {name: pods, mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
