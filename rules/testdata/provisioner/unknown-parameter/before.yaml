# The Cinder driver would ignore it silently.
# cluster: managed
# drivers: cinder.csi.openstack.org
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/cinder
parameters: {Zone: a}
