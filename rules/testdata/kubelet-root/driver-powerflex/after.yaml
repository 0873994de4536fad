# kubelet-root: PowerFlex sees another pod's mount only under the stock path, so it may unmount a volume that pods on one node share. Its inline volumes have that path built in too; if you use it, set csi-tailor.io/keep-stock-mounts: "true"
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    csi-tailor.io/keep-stock-mounts: "true"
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
        - mountPath: /var/lib/kubelet/pods
          name: pods
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          name: pods
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins/vxflexos.emc.dell.com
        name: socket
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
