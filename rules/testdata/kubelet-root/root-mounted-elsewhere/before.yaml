# The node's / at /host does not put the root where the kubelet's paths point.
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
          volumeMounts: [{name: lib, mountPath: /var/lib}, {name: node, mountPath: /host}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: lib, hostPath: {path: /var/lib}}
        - {name: node, hostPath: {path: /}}
