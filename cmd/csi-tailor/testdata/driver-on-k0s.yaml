# An imaginary CSI driver, written as most are: for a kubelet in /var/lib/kubelet,
# and role labels with empty values.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: disk-node
spec:
  selector:
    matchLabels: {app: disk-node}
  template:
    metadata:
      labels: {app: disk-node}
    spec:
      containers:
        - name: plugin
          image: example.test/disk-driver:1.0
          args: ["--endpoint=unix:///csi/csi.sock"]
          securityContext:
            privileged: true
          volumeMounts:
            - name: socket
              mountPath: /csi
            - name: pods
              mountPath: /var/lib/k0s/kubelet/pods # The kubelet sends host paths.
              mountPropagation: Bidirectional
        - name: registrar
          image: example.test/csi-node-driver-registrar:2.17
          args:
            - --csi-address=/csi/csi.sock
            - --kubelet-registration-path=/var/lib/k0s/kubelet/plugins/disk.example.test/csi.sock
          volumeMounts:
            - name: socket
              mountPath: /csi
            - name: registration
              mountPath: /registration
      volumes:
        - name: socket
          hostPath:
            path: /var/lib/k0s/kubelet/plugins/disk.example.test
            type: DirectoryOrCreate
        - name: pods
          hostPath:
            path: "/var/lib/k0s/kubelet/pods"
        - name: registration
          hostPath:
            path: /var/lib/k0s/kubelet/plugins_registry
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: disk-controller
spec:
  selector:
    matchLabels: {app: disk-controller}
  template:
    metadata:
      labels: {app: disk-controller}
    spec:
      containers:
        - name: provisioner
          image: example.test/csi-provisioner:6.4
          args: ["--csi-address=/csi/csi.sock"]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: node-role.kubernetes.io/control-plane
                    operator: Exists
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: fast
provisioner: pd.csi.storage.gke.io
parameters:
  type: pd-ssd
  csi.storage.k8s.io/fstype: xfs
allowedTopologies:
  - matchLabelExpressions:
      - key: topology.gke.io/zone
        values:
          - europe-west1-b
          - europe-west1-c
