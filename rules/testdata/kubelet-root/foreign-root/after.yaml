# kubelet-root refused: volumes[registry].hostPath.path: names the root "/data/node", but the nodes' is /var/snap/microk8s/common/var/lib/kubelet; correct the manifest, or the root if the manifest is right
# unchanged
