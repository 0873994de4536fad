apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - env:
        - name: KUBELET_ROOT_DIR
          value: /var/snap/microk8s/common/var/lib/kubelet
        name: renamed-plugin
        volumeMounts:
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/
          mountPropagation: Bidirectional
          name: root
      - name: sidecar
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet
        name: root
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/csi-plugins/diskplugin.csi.alibabacloud.com
        name: socket
