# Its author knows better.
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
        - name: exporter
          volumeMounts:
            - {name: resources, mountPath: /var/lib/kubelet/pod-resources}
      volumes:
        - {name: resources, hostPath: {path: /var/lib/kubelet/pod-resources}}
