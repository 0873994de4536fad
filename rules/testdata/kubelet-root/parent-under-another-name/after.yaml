# kubelet-root refused: containers[plugin].args[0]: reaches the kubelet's directory as "/data/kubelet", which cannot be moved; mount /var/lib/kubelet itself
# unchanged
