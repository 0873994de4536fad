# Alibaba's driver checks paths against KUBELET_ROOT_DIR.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: renamed-plugin
          volumeMounts: [{name: root, mountPath: /var/lib/kubelet/, mountPropagation: Bidirectional}]
        - name: sidecar
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: root, hostPath: {path: /var/lib/kubelet}}
        - {name: socket, hostPath: {path: /var/lib/kubelet/csi-plugins/diskplugin.csi.alibabacloud.com}}
