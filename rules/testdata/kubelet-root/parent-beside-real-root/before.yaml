# The driver has the real root already, and mounts /var/lib for something else.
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
          volumeMounts: [{name: pods, mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods}, {name: lib, mountPath: /var/lib}]
      volumes:
        - {name: pods, hostPath: {path: /var/snap/microk8s/common/var/lib/kubelet/pods}}
        - {name: lib, hostPath: {path: /var/lib}}
