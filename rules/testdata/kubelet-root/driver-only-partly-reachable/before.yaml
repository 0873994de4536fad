# The operator makes the storage pods itself.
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
          args: [--csi-address=/csi/csi.sock]
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: pods, mountPath: /var/lib/kubelet/pods}
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/pxd.portworx.com}}
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
