# The name is an estimate, so this only warns.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: registrar
          args: [-kubelet-registration-path, /var/lib/kubelet/plugins/aaaaaaaaaaaaaaaaaaaaaaaaaaa.example.test/csi.sock]
          volumeMounts: [{name: registration, mountPath: /registration}]
      volumes:
        - {name: registration, hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}}
