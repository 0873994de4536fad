# A mount under a prefix keeps mirroring, and paths through the node's / move.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: mirror
          args: [--pods=/host/var/lib/kubelet/pods]
          volumeMounts: [{name: pods, mountPath: /host/var/lib/kubelet/pods, mountPropagation: Bidirectional}]
        - name: whole-node
          args: [--pods=/noderoot/var/lib/kubelet/pods, --plugins=$(NODE)/var/lib/kubelet/plugins]
          env: [{name: NODE, value: /noderoot}]
          volumeMounts: [{name: node, mountPath: /noderoot}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
        - {name: node, hostPath: {path: /}}
