# The remaining paths move.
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
          args: ["/var/snap/microk8s/common/var/lib/kubelet/pods,/var/lib/kubelet/plugins"]
          volumeMounts: [{name: pods, mountPath: /var/lib/kubelet/pods, mountPropagation: Bidirectional}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: pods, hostPath: {path: /var/snap/microk8s/common/var/lib/kubelet/pods}}
