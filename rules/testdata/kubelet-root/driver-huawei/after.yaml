# kubelet-root: the clean-up of stale devices looks under the stock path; pass the root's parent as --kubeletRootDir, which works only if the root ends in /kubelet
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
        name: plugin
        volumeMounts:
        - mountPath: /csi
          name: socket
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          name: pods
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins/csi.huawei.com
        name: socket
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
