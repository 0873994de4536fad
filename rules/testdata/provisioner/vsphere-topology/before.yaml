# No node reports the key.
# cluster: managed
# drivers: csi.vsphere.vmware.com
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/vsphere-volume
parameters: {storagePolicyName: Gold}
allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [a]}]}]
