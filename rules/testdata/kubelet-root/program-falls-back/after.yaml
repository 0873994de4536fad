# kubelet-root: containers[devices].volumeMounts[/var/lib/kubelet/plugins_registry]: this device plugin will not find plugins_registry at the stock path; make sure that it falls back on device-plugins, as SR-IOV's does
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - name: devices
        volumeMounts:
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/plugins_registry
          name: registry
        - mountPath: /var/lib/kubelet/device-plugins
          name: devices
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins_registry
        name: registry
      - hostPath:
          path: /var/lib/kubelet/device-plugins
        name: devices
