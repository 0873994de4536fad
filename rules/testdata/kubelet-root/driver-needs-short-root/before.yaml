# Mountpoint before 2.5.0.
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
          args: [--csi-address=/csi/csi.sock]
          env: [{name: KUBELET_PATH, value: /var/lib/kubelet}, {name: MOUNTPOINT_NAMESPACE, value: mount-s3}]
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: pods, mountPath: /var/lib/kubelet/pods}
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/s3.csi.aws.com}}
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
