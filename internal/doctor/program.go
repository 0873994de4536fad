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

// worksAsItIs reports whether a program that is no driver gives no reason to speak of its root.
func (e *examination) worksAsItIs(w *workload) bool {
	fails := len(e.stuckPods(w)) > 0
	switch {
	case rules.IsDriver(w.pod()) || w.RecordedRoot() != "":
		return false
	case isDeployer(w.pod()):
		return !fails
	case !w.HasKeys() && !w.isPlugin() && !fails && !mountsPods(w.pod()):
		// It may do without, and is no matter of storage.
		return true
	}
	return e.servedByLink(w) || e.stockRootServes()
}

func mountsPods(pod *corev1.PodSpec) bool {
	return isSecretsProvider(pod) || slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		return v.HostPath != nil && path.Clean(v.HostPath.Path) == rules.StockRoot+"/pods"
	})
}

// stockRootServes reports whether a driver is registered through the stock root, on a node that is only assumed to have another.
func (e *examination) stockRootServes() bool {
	return slices.ContainsFunc(e.plugins, func(p plugin) bool {
		return strings.HasPrefix(rules.Registrations(p.pod())[0].Endpoint, rules.StockRoot+"/") && slices.ContainsFunc(p.pods, func(pod *workloadPod) bool {
			node := e.nodes[pod.node]
			return node != nil && !node.Root.Certain && node.Root.Path != rules.StockRoot && len(e.registeredBy(p, pod.node)) > 0
		})
	})
}

// servedByLink reports whether a program that is no driver works as it is, through MicroK8s's link from the stock path to its root.
func (e *examination) servedByLink(w *workload) bool {
	if isHandedPaths(w.pod()) {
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
