# A Node's annotation is no path.
# says: probe --annotate
{apiVersion: v1, kind: Node, metadata: {name: a, annotations: {csi-tailor.io/kubelet-root: kubelet}}}
