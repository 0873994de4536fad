# kubelet-root refused: containers[registrar].args[0]: the socket "sssssssssssssssssssssssssssssssssssssssssssssssssss.sock" would have 108 bytes under /var/snap/microk8s/common/var/lib/kubelet, and Linux allows 107; shorten it in the manifest
# unchanged
