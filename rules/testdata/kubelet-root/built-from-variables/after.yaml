# kubelet-root refused: containers[plugin].args[0]: builds "--pods=/var/lib/kubelet/pods" from variables in a way that cannot be moved; spell the path out
# unchanged
