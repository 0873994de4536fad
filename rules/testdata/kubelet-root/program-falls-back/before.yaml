# A device plugin that uses device-plugins where it finds no plugins_registry.
# cluster: microk8s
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
            - {name: registry, mountPath: /var/lib/kubelet/plugins_registry}
            - {name: devices, mountPath: /var/lib/kubelet/device-plugins}
      volumes:
        - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}
        - {name: devices, hostPath: {path: /var/lib/kubelet/device-plugins}}
