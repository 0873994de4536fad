# kubelet-root refused: containers[plugin].volumeMounts[/devices]: "/var/lib/kubelet/device-plugins" does not follow the root, but its volume does; give it a hostPath volume of its own
# unchanged
