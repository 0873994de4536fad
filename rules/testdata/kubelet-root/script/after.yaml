# kubelet-root: containers[plugin].args[0]: the script's "/var/lib/kubelet/plugins/example" stays, since no moved mount holds it; change it by hand if it means the kubelet's directory
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - |
          ls "${PODS:-/var/snap/microk8s/common/var/lib/kubelet/pods}" /var/snap/microk8s/common/var/lib/kubelet/pods/*
          nsenter -t 1 -m mkdir -p /var/lib/kubelet/plugins/example
        command:
        - /bin/sh
        - -ec
        name: plugin
        volumeMounts:
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet/pods
          name: pods
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
