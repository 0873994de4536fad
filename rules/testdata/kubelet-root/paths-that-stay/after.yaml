apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - /var/lib/kubelet/pki/kubelet.crt
        - /var/lib/kubelet/config.yaml
        - /var/lib/kubelet/kubeconfig
        - /var/lib/kubelet/kubeadm-flags.env
        - /var/lib/kubelet//volumeplugins
        - /var/snap/microk8s/common/var/lib/kubelet/pki-old
        name: plugin
        volumeMounts:
        - mountPath: /var/lib/kubelet/device-plugins/
          name: devices
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/lib/kubelet/device-plugins/
        name: devices
