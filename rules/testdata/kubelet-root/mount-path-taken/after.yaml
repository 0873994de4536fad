# kubelet-root refused: containers[plugin].volumeMounts[/var/lib/kubelet/pods]: volume "scratch" is already mounted where this one must go; drop one of the mounts
# unchanged
