# A healthy cluster at noon. Each fixture is a set of strategic merge patches to these objects, and objects of its own.
apiVersion: v1
kind: ConfigMap
metadata: {name: csi-tailor-doctor}
data:
  savedAt: "2030-01-01T12:00:00Z"
  serverVersion: "1.34"
  resources: "mutatingwebhookconfigurations,endpointslices,nodes,csinodes,csidrivers,namespaces,daemonsets,deployments,statefulsets,cronjobs,\
    controllerrevisions,storageclasses,persistentvolumes,persistentvolumeclaims,volumeattachments,pods,events"
---
apiVersion: v1
kind: Node
metadata:
  name: a
  labels: {kubernetes.io/os: linux, zone: east, node-role.kubernetes.io/control-plane: "true"}
  annotations: {csi-tailor.io/kubelet-root: /var/lib/kubelet}
status: {nodeInfo: {kubeletVersion: v1.34.3}}
---
apiVersion: v1
kind: Node
metadata:
  name: b
  labels: {kubernetes.io/os: linux, zone: west}
  annotations: {csi-tailor.io/kubelet-root: /var/lib/kubelet}
status: {nodeInfo: {kubeletVersion: v1.34.3}}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: disk.example.test}]}}
---
{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: b}, spec: {drivers: [{name: disk.example.test}]}}
---
{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.test}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: disk.example.test
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage, generation: 1}
spec:
  selector: {matchLabels: {app: disk-node}}
  template:
    metadata: {labels: {app: disk-node}}
    spec:
      containers:
        - name: plugin
          image: example.test/disk:1
          volumeMounts: [{name: pods, mountPath: /var/lib/kubelet/pods, mountPropagation: Bidirectional}, {name: socket, mountPath: /csi}]
        - name: registrar
          image: registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.15.0
          args: [--csi-address=/csi/csi.sock, --kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.test/csi.sock]
          volumeMounts: [{name: socket, mountPath: /csi}, {name: registration, mountPath: /registration}]
      volumes:
        - {name: pods, hostPath: {path: /var/lib/kubelet/pods}}
        - {name: socket, hostPath: {path: /var/lib/kubelet/plugins/disk.example.test}}
        - {name: registration, hostPath: {path: /var/lib/kubelet/plugins_registry}}
status: {observedGeneration: 1, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 2}
---
apiVersion: v1
kind: Pod
metadata:
  name: disk-node-a
  namespace: storage
  creationTimestamp: "2030-01-01T09:00:00Z"
  labels: {app: disk-node}
  ownerReferences: [{kind: DaemonSet, name: disk-node, controller: true}]
spec: {nodeName: a}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata:
  name: disk-node-b
  namespace: storage
  creationTimestamp: "2030-01-01T09:00:00Z"
  labels: {app: disk-node}
  ownerReferences: [{kind: DaemonSet, name: disk-node, controller: true}]
spec: {nodeName: b}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-controller, namespace: storage}
spec:
  selector: {matchLabels: {app: disk-controller}}
  template:
    metadata: {labels: {app: disk-controller}}
    spec:
      containers:
        - {name: plugin, image: "example.test/disk:1"}
        - {name: provisioner, image: "registry.k8s.io/sig-storage/csi-provisioner:v5.3.0", args: [--csi-address=/csi/csi.sock]}
status: {replicas: 1, updatedReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  name: disk-controller-1-a
  namespace: storage
  creationTimestamp: "2030-01-01T09:00:00Z"
  labels: {app: disk-controller}
  ownerReferences: [{kind: ReplicaSet, name: disk-controller-1, controller: true}]
spec: {nodeName: a}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pvc-1}, spec: {csi: {driver: disk.example.test, volumeHandle: disk-1}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data, namespace: shop, creationTimestamp: "2030-01-01T11:00:00Z"}
spec: {storageClassName: fast, volumeName: pvc-1}
status: {phase: Bound}
---
apiVersion: v1
kind: Pod
metadata: {name: db, namespace: shop, creationTimestamp: "2030-01-01T11:00:00Z"}
spec:
  nodeName: b
  containers: [{name: db, volumeMounts: [{name: data, mountPath: /data}]}]
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
status: {phase: Running}
