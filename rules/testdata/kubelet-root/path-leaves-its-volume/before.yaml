# The socket is shared through a volume that does not move.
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
          args: [--csi-address=/var/lib/kubelet/plugins/a/csi.sock]
          volumeMounts: [{name: scratch, mountPath: /var/lib}]
      volumes:
        - {name: scratch, emptyDir: {}}
