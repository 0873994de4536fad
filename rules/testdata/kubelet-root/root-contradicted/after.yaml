# kubelet-root: the annotation csi-tailor.io/kubelet-root says /var/snap/microk8s/common/var/lib/kubelt, but the root is /var/snap/microk8s/common/var/lib/kubelet (microk8s, by label microk8s.io/cluster=true); correct or remove the annotation
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    csi-tailor.io/kubelet-root: /var/snap/microk8s/common/var/lib/kubelt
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
        - mountPath: /var/snap/microk8s/common/var/lib/kubelt/pods
          name: pods
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelt/plugins/a.example.test
        name: socket
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelt/pods
        name: pods
