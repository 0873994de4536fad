# Portworx's plugin works until 1.33.
# cluster: kubeadm-1.23
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: example
provisioner: kubernetes.io/portworx-volume
