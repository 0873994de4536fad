# Each place that can hold the path, in each form, with nothing cleaned.
# cluster: k0s
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      initContainers:
        - name: init
          command: [mkdir, -p, /var/lib/kubelet/plugins/a]
      containers:
        - name: plugin
          args: [--dir=/var/lib/kubelet/, "unix:/var/lib/kubelet/a.sock", "--endpoint=unix:///var/lib/kubelet//b.sock", "/var/lib/kubelet/pods:/var/lib/kubelet/plugins", /var/lib/kubelet]
          env: [{name: ROOT, value: /var/lib/kubelet}, {name: PODS, value: $(ROOT)/pods}]
          workingDir: /var/lib/kubelet/plugins
          livenessProbe: {exec: {command: [test, -S, /var/lib/kubelet/a.sock]}}
          readinessProbe: {exec: {command: [test, -S, /var/lib/kubelet/a.sock]}}
          startupProbe: {exec: {command: [test, -S, /var/lib/kubelet/a.sock]}}
          lifecycle:
            postStart: {exec: {command: [touch, /var/lib/kubelet/up]}}
            preStop: {exec: {command: [rm, /var/lib/kubelet/up]}}
          volumeMounts:
            - {name: root, mountPath: /var/lib/kubelet/, mountPropagation: Bidirectional}
            - {name: scratch, mountPath: /var/lib/kubelet/plugins/scratch}
        - {name: sidecar, args: [--csi-address=/csi/csi.sock]}
      volumes:
        - {name: root, hostPath: {path: /var/lib/kubelet/}}
        - {name: scratch, emptyDir: {}}
