# kubelet-root refused: containers[plugin].volumeMounts[/var/lib/kubelet]: reaches the kubelet's directory through subPathExpr, which cannot be moved; mount /var/lib/kubelet itself
# unchanged
