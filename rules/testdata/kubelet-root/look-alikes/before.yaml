# Only a whole path prefix counts.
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
          args: [/var/lib/kubelet-x, /var/lib/kubelet.bak/pods, /var/lib/kubelet2, /var/snap/microk8s/common/var/lib/kubelet/pods, /host/var/snap/microk8s/common/var/lib/kubelet/pods, /backup/var/lib/kubelet, "https://example.test/var/lib/kubelet", /var/lib/kubelet/../other]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: other, hostPath: {path: /var/lib/kubelet-x/data}}
        - {name: logs, hostPath: {path: /var/log/kubelet}}
