apiVersion: apps/v1
kind: DaemonSet
metadata:
  annotations:
    csi-tailor.io/kubelet-root: /data/kubelet
  name: example
spec:
  template:
    spec:
      containers:
      - name: plugin
        volumeMounts:
        - mountPath: /data/kubelet/pods
          mountPropagation: Bidirectional
          name: pods
      volumes:
      - hostPath:
          path: /data/kubelet/pods
        name: pods
