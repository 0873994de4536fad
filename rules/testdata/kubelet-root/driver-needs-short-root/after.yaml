# kubelet-root: containers[plugin].env[KUBELET_PATH]: Mountpoint 2.0.0 to 2.4.1 fails every mount under a root of more than 18 bytes, and /var/snap/microk8s/common/var/lib/kubelet has 41; upgrade it to 2.5.0 or later
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --csi-address=/csi/csi.sock
        env:
        - name: KUBELET_PATH
          value: /var/snap/microk8s/common/var/lib/kubelet
        - name: MOUNTPOINT_NAMESPACE
          value: mount-s3
        name: plugin
        volumeMounts:
        - mountPath: /csi
          name: socket
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          name: pods
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins/s3.csi.aws.com
        name: socket
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
