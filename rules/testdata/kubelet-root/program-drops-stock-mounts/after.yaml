apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    csi-tailor.io/keep-stock-mounts: "false"
  name: example
spec:
  template:
    spec:
      containers:
      - name: exporter
        volumeMounts:
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pod-resources
          name: resources
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pod-resources
        name: resources
