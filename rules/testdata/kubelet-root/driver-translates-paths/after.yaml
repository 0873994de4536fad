apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - env:
        - name: CSI_ENDPOINT
          value: unix:/var/lib/kubelet/plugins/s3.csi.aws.com/csi.sock
        - name: CONTAINER_KUBELET_PATH
          value: /var/lib/kubelet
        - name: HOST_KUBELET_PATH
          value: /var/snap/microk8s/common/var/lib/kubelet
        name: plugin
        volumeMounts:
        - mountPath: /var/lib/kubelet
          mountPropagation: Bidirectional
          name: root
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet
        name: root
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins/s3.csi.aws.com
        name: socket
