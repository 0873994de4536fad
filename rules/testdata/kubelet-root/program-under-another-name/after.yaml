apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - name: topology
        volumeMounts:
        - mountPath: /host-kubelet
          name: kubelet
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet
        name: kubelet
