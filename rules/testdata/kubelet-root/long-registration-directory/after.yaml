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
        - /var/snap/microk8s/common/var/lib/kubelet/plugins/certificates.example.test/csi.sock
        name: registrar
        volumeMounts:
        - mountPath: /registration
          name: registration
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins_registry/42d97f09
          type: DirectoryOrCreate
        name: registration
