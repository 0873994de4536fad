# The script cannot be moved, so it is pointed out.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: plugin
          command: [sh, -c, ls $(LIB)/kubelet/pods]
          env: [{name: LIB, value: /var/lib}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
