apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --csi-address=/csi/csi.sock
        env:
        - name: KUBELET_ROOT_DIR
          value: /var/snap/microk8s/common/var/lib/kubelet
        name: cfs-driver
        volumeMounts:
        - mountPath: /csi
          name: socket
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          name: pods
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins/csi.cubefs.com
        name: socket
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
