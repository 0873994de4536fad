# kubelet-root refused: containers[plugin].volumeMounts[/var/lib/kubelet/pods]: would not reach the real root with the same propagation; mount a hostPath volume that spells out "/var/lib/kubelet/pods"
# unchanged
