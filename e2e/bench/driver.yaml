# A node plugin of the usual size, about 3.7 KB as JSON, with five kubelet paths and a role selector.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: share-node
  annotations: {csi-tailor.io/mode: enforce}
  labels: &labels
    app.kubernetes.io/name: share-csi-driver
    app.kubernetes.io/instance: share-csi-driver
    app.kubernetes.io/component: node-plugin
    app.kubernetes.io/version: 1.12.0
    app.kubernetes.io/managed-by: Helm
    helm.sh/chart: share-csi-driver-1.12.0
spec:
  revisionHistoryLimit: 5
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  selector:
    matchLabels: {app.kubernetes.io/name: share-csi-driver}
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: share-node
      priorityClassName: system-node-critical
      hostNetwork: true
      nodeSelector: {kubernetes.io/os: linux, node-role.kubernetes.io/control-plane: ""}
      tolerations: [{operator: Exists}]
      securityContext: {seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: plugin
          image: example.test/storage/share-csi-driver:1.12.0
          args: ["--endpoint=$(ENDPOINT)", "--node=$(NODE)", --name=share.example.test, --log-level=info, --mount-timeout=90s]
          env:
            - {name: ENDPOINT, value: "unix:///csi/csi.sock"}
            - &node {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
          livenessProbe: &probe
            httpGet: {host: localhost, path: /healthz, port: 9810}
            initialDelaySeconds: 10
            periodSeconds: 15
            timeoutSeconds: 5
            failureThreshold: 4
          resources: &resources
            requests: {cpu: 20m, memory: 32Mi}
            limits: {memory: 128Mi}
          securityContext: {privileged: true, allowPrivilegeEscalation: true, capabilities: {add: [SYS_ADMIN]}}
          volumeMounts:
            - &socket {name: plugin-directory, mountPath: /csi}
            - {name: pods-directory, mountPath: /var/lib/kubelet/pods, mountPropagation: Bidirectional}
        - name: registrar
          image: example.test/storage/csi-node-driver-registrar:2.17.0
          args: [--csi-address=/csi/csi.sock, "--kubelet-registration-path=$(SOCKET)", "--http-endpoint=localhost:9811", --v=1]
          env:
            - {name: SOCKET, value: /var/lib/kubelet/plugins/share.example.test/csi.sock}
            - *node
          ports: [{name: registration, containerPort: 9811, protocol: TCP}]
          livenessProbe: *probe
          resources: *resources
          securityContext: &restricted {readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts:
            - *socket
            - {name: registry-directory, mountPath: /registration}
        - name: liveness
          image: example.test/storage/livenessprobe:2.19.0
          args: [--csi-address=/csi/csi.sock, "--http-endpoint=localhost:9810", --probe-timeout=5s, --v=1]
          ports: [{name: health, containerPort: 9810, protocol: TCP}]
          resources: *resources
          securityContext: *restricted
          volumeMounts: [*socket]
      volumes:
        - {name: plugin-directory, hostPath: {path: /var/lib/kubelet/plugins/share.example.test, type: DirectoryOrCreate}}
        - {name: pods-directory, hostPath: {path: /var/lib/kubelet/pods, type: Directory}}
        - {name: registry-directory, hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}}
