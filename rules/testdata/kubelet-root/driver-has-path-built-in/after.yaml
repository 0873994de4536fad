# kubelet-root: Kerberos has the stock path built in; if you use it, set csi-tailor.io/keep-stock-mounts: "true"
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
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          mountPropagation: Bidirectional
          name: pods
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins/smb.csi.k8s.io
        name: socket
