# kubelet-root: containers[plugin].command[2]: the script builds "ls /var/lib/kubelet/pods" from variables in a way that cannot be moved; spell the path out
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - command:
        - sh
        - -c
        - ls $(LIB)/kubelet/pods
        env:
        - name: LIB
          value: /var/lib
        name: plugin
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      volumes:
      - hostPath:
          path: /var/snap/microk8s/common/var/lib/kubelet/pods
        name: pods
