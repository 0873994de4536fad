# Mountpoint S3 maps host paths to its own.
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
          env:
            - {name: CSI_ENDPOINT, value: "unix:/var/lib/kubelet/plugins/s3.csi.aws.com/csi.sock"}
            - {name: CONTAINER_KUBELET_PATH, value: /var/lib/kubelet}
            - {name: HOST_KUBELET_PATH, value: /var/lib/kubelet}
          volumeMounts: [{name: root, mountPath: /var/lib/kubelet, mountPropagation: Bidirectional}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: root, hostPath: {path: /var/lib/kubelet}}
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/s3.csi.aws.com}}
