# kubelet-root: containers[plugin].args[0]: "/var/lib/kubelet/kubeconfig" does not follow the root, but the mount that held it does; give it a hostPath volume of its own
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --kubeconfig=/var/lib/kubelet/kubeconfig
        name: plugin
        volumeMounts:
        - mountPath: /var/snap/microk8s/common/var/lib/kubelet
          name: root
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet
        name: root
