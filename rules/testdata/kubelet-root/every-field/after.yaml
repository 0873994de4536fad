# kubelet-root: /var/lib/k0s/kubelet is assumed (k0s, by kubelet version +k0s); confirm it with 'csi-tailor probe --annotate' or the Node annotation csi-tailor.io/kubelet-root
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: example
spec:
  template:
    spec:
      containers:
      - args:
        - --dir=/var/lib/k0s/kubelet/
        - unix:/var/lib/k0s/kubelet/a.sock
        - --endpoint=unix:///var/lib/k0s/kubelet//b.sock
        - /var/lib/k0s/kubelet/pods:/var/lib/k0s/kubelet/plugins
        - /var/lib/k0s/kubelet
        env:
        - name: ROOT
          value: /var/lib/k0s/kubelet
        - name: PODS
          value: $(ROOT)/pods
        lifecycle:
          postStart:
            exec:
              command:
              - touch
              - /var/lib/k0s/kubelet/up
          preStop:
            exec:
              command:
              - rm
              - /var/lib/k0s/kubelet/up
        livenessProbe:
          exec:
            command:
            - test
            - -S
            - /var/lib/k0s/kubelet/a.sock
        name: plugin
        readinessProbe:
          exec:
            command:
            - test
            - -S
            - /var/lib/k0s/kubelet/a.sock
        startupProbe:
          exec:
            command:
            - test
            - -S
            - /var/lib/k0s/kubelet/a.sock
        volumeMounts:
        - mountPath: /var/lib/k0s/kubelet/
          mountPropagation: Bidirectional
          name: root
        - mountPath: /var/lib/k0s/kubelet/plugins/scratch
          name: scratch
        workingDir: /var/lib/k0s/kubelet/plugins
      - args:
        - --csi-address=/csi/csi.sock
        name: sidecar
      initContainers:
      - command:
        - mkdir
        - -p
        - /var/lib/k0s/kubelet/plugins/a
        name: init
      volumes:
      - hostPath:
          path: /var/lib/k0s/kubelet/
        name: root
      - emptyDir: {}
        name: scratch
