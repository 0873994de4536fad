# The longest that works.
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
          args: [-kubelet-registration-path, /var/lib/kubelet/plugins/a/ssssssssssssssssssssssssssssssssssssssssssssssssss.sock]
          volumeMounts: [{name: registration, mountPath: /registration}]
      volumes:
        - {name: registration, hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}}
