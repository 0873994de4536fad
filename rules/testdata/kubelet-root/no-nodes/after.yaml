# kubelet-root refused: there is no Linux node to learn the root from; set --distro or --kubelet-root, or apply again once nodes have joined
# unchanged
