# The driver's directory is too long even under the stock root.
# says: Linux allows 107
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: disk-node, namespace: storage}
spec: {template: {spec: {containers: [{name: registrar, args: [--csi-address=/csi/csi.sock,
  --kubelet-registration-path=/var/lib/kubelet/plugins/disk.example.test/ssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssssss.sock]}]}}}
