# kubelet-root: containers[plugin].env: envFrom may hide a stock path that no longer has a mount; if so, set csi-tailor.io/keep-stock-mounts: "true"
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: settings
        name: plugin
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
