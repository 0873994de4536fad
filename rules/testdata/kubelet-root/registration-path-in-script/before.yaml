# Leaving it would register a socket that is not there.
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
          command: [sh, -c, exec registrar --kubelet-registration-path=/var/lib/kubelet/plugins/a/csi.sock]
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/a}}
