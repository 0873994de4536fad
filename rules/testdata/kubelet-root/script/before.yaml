# In a script only paths under a moved mount move.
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
          command: [/bin/sh, -ec]
          args:
            - |
              ls "${PODS:-/var/lib/kubelet/pods}" /var/lib/kubelet/pods/*
              nsenter -t 1 -m mkdir -p /var/lib/kubelet/plugins/example
          volumeMounts: [{name: pods, mountPath: /var/lib/kubelet/pods}]
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
