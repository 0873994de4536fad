# /var/lib does not hold MicroK8s's root.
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
          args: [--pods=/var/lib/kubelet/pods]
          volumeMounts: [{name: lib, mountPath: /var/lib, mountPropagation: Bidirectional}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: lib, hostPath: {path: /var/lib}}
