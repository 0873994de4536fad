# These entries do not follow --root-dir.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: plugin
          args: [/var/lib/kubelet/pki/kubelet.crt, /var/lib/kubelet/config.yaml, /var/lib/kubelet/kubeconfig, /var/lib/kubelet/kubeadm-flags.env, /var/lib/kubelet//volumeplugins, /var/lib/kubelet/pki-old]
          volumeMounts: [{name: devices, mountPath: /var/lib/kubelet/device-plugins/}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: devices, hostPath: {path: /var/lib/kubelet/device-plugins/}}
