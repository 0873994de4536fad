# kubelet-root: /var/lib/k0s/kubelet is assumed (k0s, by kubelet version +k0s); confirm it with 'csi-tailor probe --annotate' or the Node annotation csi-tailor.io/kubelet-root
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --pods=/var/lib/k0s/kubelet/pods
        name: plugin
        volumeMounts:
        - mountPath: /var/lib
          mountPropagation: Bidirectional
          name: lib
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/lib
        name: lib
