# kubelet-root: volumes[pki].hostPath.path: pki stays, since it does not follow --root-dir, but k0s keeps it in /var/lib/k0s/kubelet/pki; write that path instead
# unchanged
