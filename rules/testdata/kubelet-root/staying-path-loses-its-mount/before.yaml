# The kubeconfig stays, and the mount that held it moves.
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
          args: [--kubeconfig=/var/lib/kubelet/kubeconfig]
          volumeMounts: [{name: root, mountPath: /var/lib/kubelet}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: root, hostPath: {path: /var/lib/kubelet}}
