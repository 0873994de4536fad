# kubelet-root: the mounts have moved, but that is not all; KubeVirt's volume hotplug also needs --kubelet-pods-dir=/var/snap/microk8s/common/var/lib/kubelet/pods
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - name: virt-handler
        volumeMounts:
        - mountPath: /var/lib/kubelet
          name: kubelet
        - mountPath: /var/lib/kubelet/device-plugins
          name: devices
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet
          name: kubelet
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet
        name: kubelet
      - hostPath:
          path: /var/lib/kubelet/device-plugins
        name: devices
