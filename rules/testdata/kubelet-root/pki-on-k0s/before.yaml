# k0s keeps its certificates under its root.
# cluster: k0s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
        - name: agent
          volumeMounts:
            - {name: pki, mountPath: /var/lib/kubelet/pki}
      volumes:
        - {name: pki, hostPath: {path: /var/lib/kubelet/pki}}
