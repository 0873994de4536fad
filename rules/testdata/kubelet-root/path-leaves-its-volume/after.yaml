# kubelet-root refused: containers[plugin].args[0]: "/var/lib/kubelet/plugins/a/csi.sock" would leave volume "scratch"; mount that volume at /var/lib/kubelet or below
# unchanged
