# An exporter dials pod-resources at a path that is built in.
# cluster: microk8s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: exporter
          volumeMounts:
            - {name: resources, mountPath: /var/lib/kubelet/pod-resources}
      volumes:
        - {name: resources, hostPath: {path: /var/lib/kubelet/pod-resources}}
