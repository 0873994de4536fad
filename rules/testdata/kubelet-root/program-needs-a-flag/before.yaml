# It has device-plugins by itself, and lacks only a flag.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: virt-handler
          volumeMounts:
            - {name: kubelet, mountPath: /var/lib/kubelet}
            - {name: devices, mountPath: /var/lib/kubelet/device-plugins}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
        - {name: devices, hostPath: {path: /var/lib/kubelet/device-plugins}}
