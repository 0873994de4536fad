# kubelet-root: containers[dra].volumeMounts[/var/lib/kubelet/plugins_registry]: if this program has its socket's path built in, the kubelet can dial it only where /var/lib/kubelet links to the root
apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    csi-tailor.io/keep-stock-mounts: "true"
  name: example
spec:
  template:
    spec:
      containers:
      - name: dra
        volumeMounts:
        - mountPath: /var/lib/kubelet/plugins_registry
          name: registry
        - mountPath: /var/lib/kubelet/plugins
          name: plugins
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/plugins_registry
          name: registry
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/plugins
          name: plugins
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins_registry
        name: registry
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/plugins
        name: plugins
