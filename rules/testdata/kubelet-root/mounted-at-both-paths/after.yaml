apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - name: plugin
        volumeMounts:
        - mountPath: /var/lib/kubelet/pods
          name: pods
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          name: pods
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
