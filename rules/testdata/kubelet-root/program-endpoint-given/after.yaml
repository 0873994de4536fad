apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --plugins=/var/snap/microk8s/common/var/lib/kubelet/plugins
        name: dra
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
