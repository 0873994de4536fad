# kubelet-root refused: containers[plugin].volumeMounts[/var/lib]: reaches the kubelet's directory through /var/lib, which does not hold /var/snap/microk8s/common/var/lib/kubelet; mount /var/lib/kubelet itself
# unchanged
