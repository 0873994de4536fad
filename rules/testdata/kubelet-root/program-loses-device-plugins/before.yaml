# It sees device-plugins only through the whole stock directory.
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
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
