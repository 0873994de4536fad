apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    csi-tailor.io/keep-stock-mounts: "false"
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --csi-address=/csi/csi.sock
        name: plugin
        volumeMounts:
        - mountPath: /csi
          name: socket
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          name: pods
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins/storageos
        name: socket
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
