# kubelet-root refused: Portworx's operator makes the storage pods itself, so only a part would move; set KUBELET_DIR to /var/snap/microk8s/common/var/lib/kubelet in the StorageCluster's spec.env
# unchanged
