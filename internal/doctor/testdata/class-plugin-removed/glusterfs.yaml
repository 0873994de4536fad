# The plugin is gone.
# says: write a class for it
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: gluster}, provisioner: kubernetes.io/glusterfs}
