# kubelet-root refused: containers[dra].volumeMounts[/var/lib/kubelet/plugins_registry]: this program registers with the kubelet but is given no kubelet path, so its socket's path is built in and no mount can move it; give it /var/snap/microk8s/common/var/lib/kubelet through a setting of its own
# unchanged
