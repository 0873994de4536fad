# kubelet-root refused: the nodes' roots differ: /var/lib/k0s/kubelet on b; /var/snap/microk8s/common/var/lib/kubelet on a. Run one DaemonSet for each root, as 'csi-tailor rewrite --split-by-root' writes them
# unchanged
