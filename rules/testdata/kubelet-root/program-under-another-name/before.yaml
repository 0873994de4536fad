# The mount is at a path of its own, so only the hostPath moves.
# cluster: microk8s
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
            - {name: kubelet, mountPath: /host-kubelet}
      volumes:
        - {name: kubelet, hostPath: {path: /var/lib/kubelet}}
