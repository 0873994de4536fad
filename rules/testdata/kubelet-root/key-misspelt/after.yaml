# the annotation "csi-tailor.io/kubelet_root" is ignored; the nearest that a DaemonSet takes is the annotation csi-tailor.io/kubelet-root
# unchanged
