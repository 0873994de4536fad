# kubelet-root: the annotation csi-tailor.io/kubelet-root says /data/kubelet, but the root is /var/snap/microk8s/common/var/lib/kubelet (microk8s, by label microk8s.io/cluster=true); correct or remove the annotation
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    csi-tailor.io/kubelet-root: /data/kubelet
  name: example
spec:
  template:
    spec:
      containers:
      - name: plugin
        volumeMounts:
        - mountPath: /data/kubelet/pods
          mountPropagation: Bidirectional
          name: pods
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /data/kubelet/pods
        name: pods
