# The volume would move, and take device-plugins with it.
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
          volumeMounts: [{name: root, mountPath: /devices, subPath: device-plugins}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: root, hostPath: {path: /var/lib/kubelet}}
