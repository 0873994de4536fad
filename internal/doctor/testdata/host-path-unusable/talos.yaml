# Talos keeps /etc read-only.
# says: It mounts /etc/disk
# says: use a path under /var
{apiVersion: v1, kind: Node, metadata: {name: b}, status: {nodeInfo: {osImage: Talos (v1.11.0)}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage}
spec: {template: {spec: {volumes: [{name: settings, hostPath: {path: /etc/disk, type: DirectoryOrCreate}}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: disk-node-b, namespace: storage}
status:
  phase: Pending
  conditions: [{type: Ready, status: "False"}]
  containerStatuses:
    - {name: plugin, state: {waiting: {reason: ContainerCreating}}}
---
apiVersion: v1
kind: Event
metadata: {name: disk-node-b.failedmount, namespace: storage}
involvedObject: {kind: Pod, name: disk-node-b}
type: Warning
reason: FailedMount
lastTimestamp: "2030-01-01T11:59:00Z"
message: 'MountVolume.SetUp failed for volume "settings" : mkdir /etc/disk: read-only file system'
