# The annotation is mistyped.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
  annotations: {csi-tailor.io/kubelet-root: /var/snap/microk8s/common/var/lib/kubelt}
spec:
  template:
    spec:
      containers:
        - name: plugin
          args: [--csi-address=/csi/csi.sock]
          volumeMounts:
            - {name: socket, mountPath: /csi}
            - {name: pods, mountPath: /var/lib/kubelet/pods}
      volumes:
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/a.example.test}}
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
