# kubelet-root: volumes[registration].hostPath.path: if the driver is called "aaaaaaaaaaaaaaaaaaaaaaaaaaa.example.test", its registration socket has 108 bytes, and Linux allows 107; use a shorter name or kubelet root
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - -kubelet-registration-path
        - /var/snap/microk8s/common/var/lib/kubelet/plugins/aaaaaaaaaaaaaaaaaaaaaaaaaaa.example.test/csi.sock
        name: registrar
        volumeMounts:
        - mountPath: /registration
          name: registration
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins_registry
          type: Directory
        name: registration
