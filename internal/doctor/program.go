package doctor

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/rules"
)

// isSecretsProvider knows a provider by the directory in which the Secrets Store driver looks for its socket.
func isSecretsProvider(pod *corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		return v.HostPath != nil && strings.Contains(v.HostPath.Path, "secrets-store-csi-providers")
	})
}

// isHandedPaths reports whether a program seems to write where the kubelet tells it to, rather than only look in.
func isHandedPaths(pod *corev1.PodSpec) bool {
	return slices.ContainsFunc(slices.Collect(rules.Containers(pod)), func(c *corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool {
			at := path.Clean(mount.MountPath)
			// A kubelet plugin whose mounts reach the node serves volumes, whatever its flags are called.
			serves := cluster.CoveredByNamespace(pod) && ptr.Deref(mount.MountPropagation, "") == corev1.MountPropagationBidirectional
			return !mount.ReadOnly && (at == rules.StockRoot+"/pods" || at == rules.StockRoot && (serves || isSecretsProvider(pod)))
		})
	})
}

// servedByLink reports whether a program that is no driver works as it is, through MicroK8s's link from the stock path to its root.
func (e *examination) servedByLink(w *workload) bool {
	if rules.IsDriver(&w.Template.Spec) || isHandedPaths(&w.Template.Spec) || w.RecordedRoot() != "" {
		return false
	}
	nodes := e.facts.Nodes
	if len(nodes) == 0 {
		nodes = e.facts.StandIns
	}
	linked := &rules.Facts{Nodes: slices.Clone(nodes)}
	for i, node := range linked.Nodes {
		if node.MicroK8s {
			linked.Nodes[i].Root.Path = rules.StockRoot
		}
	}
	_, plan := rules.PlanWorkload(&w.Template.Spec, linked, rules.WorkloadOptions{})
	return slices.ContainsFunc(nodes, func(n rules.Node) bool { return n.MicroK8s }) && plan.Root == "" &&
		!slices.ContainsFunc(plan.Notices, func(n rules.Notice) bool { return n.Refused && n.Cause != rules.ForeignRoot })
}
