# "false" outranks the table of drivers.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
  annotations: {csi-tailor.io/keep-stock-mounts: "false"}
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
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/storageos}}
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
