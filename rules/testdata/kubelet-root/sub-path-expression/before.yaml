# The source would stay where it is.
# cluster: k0s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: plugin
          volumeMounts: [{name: lib, mountPath: /var/lib/kubelet, subPathExpr: $(DIR)}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: lib, hostPath: {path: /var/lib}}
