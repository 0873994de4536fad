apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --pods=/host/var/snap/microk8s/common/var/lib/kubelet/pods
        name: mirror
        volumeMounts:
        - mountPath: /host/var/snap/microk8s/common/var/lib/kubelet/pods
          mountPropagation: Bidirectional
          name: pods
      - args:
        - --pods=/noderoot/var/snap/microk8s/common/var/lib/kubelet/pods
        - --plugins=$(NODE)/var/snap/microk8s/common/var/lib/kubelet/plugins
        env:
        - name: NODE
          value: /noderoot
        name: whole-node
        volumeMounts:
        - mountPath: /noderoot
          name: node
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
      - hostPath:
          path: /
        name: node
