# A virtual-kubelet has no root to differ.
# cluster: virtual
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      tolerations: [{operator: Exists}]
      containers:
        - name: plugin
          args: [--csi-address=/csi/csi.sock]
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: pods, mountPath: /var/lib/kubelet/pods}
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/a.example.test}}
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
