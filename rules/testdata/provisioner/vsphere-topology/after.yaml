# provisioner refused: allowedTopologies: no CSINode reports the key "topology.kubernetes.io/zone" for csi.vsphere.vmware.com; use the keys that 'kubectl get csinodes -o yaml' shows
# unchanged
