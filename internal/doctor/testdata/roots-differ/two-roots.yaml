# One node has another root.
# says: /data/kubelet on a
# says: rewrite --split-by-root
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {csi-tailor.io/kubelet-root: /data/kubelet}}}
