# Its author knows that the stock path is a link.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
  annotations: {csi-tailor.io/keep-stock-mounts: "true"}
spec:
  template:
    spec:
      containers:
        - name: dra
          volumeMounts:
            - {name: registry, mountPath: /var/lib/kubelet/plugins_registry}
            - {name: plugins, mountPath: /var/lib/kubelet/plugins}
      volumes:
        - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}
        - {name: plugins, hostPath: {path: /var/lib/kubelet/plugins}}
