package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// nodeGroup is a set of nodes that one workload cannot tell apart. Rules work
// on groups, so that their cost does not grow with the cluster.
type nodeGroup struct {
	Node
	names []string
}

const (
	// nameKey stands for the node's name among the label keys that split groups.
	nameKey = "metadata.name"
	// maxGroupings bounds the memory that workloads with unusual selectors can take.
	maxGroupings = 16
)

// groupsFor splits the nodes by everything that can affect this pod.
func (f *Facts) groupsFor(pod *corev1.PodSpec) []nodeGroup {
	keys := append(slices.Collect(maps.Keys(pod.NodeSelector)), corev1.LabelOSStable)
	if pod.NodeName != "" {
		keys = append(keys, nameKey)
	}
	for _, term := range requiredTerms(pod) {
		for _, expression := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			keys = append(keys, expression.Key)
		}
	}
	keys = append(keys, controlPlane.keys...)
	keys = append(keys, worker.keys...)
	slices.Sort(keys)
	keys = slices.Compact(keys)
	id := strings.Join(keys, "\x00")

	f.mu.Lock()
	defer f.mu.Unlock()
	groups, known := f.groups[id]
	if !known {
		if f.groups == nil || len(f.groups) >= maxGroupings {
			f.groups = map[string][]nodeGroup{}
		}
		nodes := f.Nodes
		if len(nodes) == 0 {
			nodes = f.StandIns
		}
		groups = groupBy(nodes, keys)
		f.groups[id] = groups
	}
	return groups
}

func groupBy(nodes []Node, keys []string) []nodeGroup {
	var groups []nodeGroup
	var id []byte
	index := map[string]int{}
	for _, node := range nodes {
		id = fmt.Appendf(id[:0], "%s %t %t %t", node.Root.Path, node.Root.Certain, node.MicroK8s, node.AlwaysWorker)
		for _, key := range keys {
			id = append(id, 0)
			if key == nameKey {
				id = append(id, node.Name...)
			}
			if value, has := node.Labels[key]; has {
				id = append(append(id, '='), value...)
			}
		}
		for _, taint := range node.Taints {
			if !passing(taint) {
				id = append(append(id, 0), taint.ToString()...)
			}
		}
		i, known := index[string(id)]
		if !known {
			i = len(groups)
			index[string(id)] = i
			groups = append(groups, nodeGroup{Node: node})
		}
		groups[i].names = append(groups[i].names, node.Name)
	}
	return groups
}

// passing reports whether a taint reflects a node's condition rather than its purpose.
func passing(taint corev1.Taint) bool {
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") ||
		strings.HasPrefix(taint.Key, "node.cloudprovider.kubernetes.io/") ||
		strings.HasSuffix(taint.Key, "ClusterAutoscaler")
}

func requiredTerms(pod *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil ||
		pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

// selectedBy returns the groups that a pod's selector and affinity allow.
func selectedBy(pod *corev1.PodSpec, groups []nodeGroup) []nodeGroup {
	required := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity)
	return filter(groups, func(group nodeGroup) bool {
		// The scheduler, too, takes a term that it cannot parse for no match.
		matches, _ := required.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: group.Name, Labels: group.Labels}})
		return matches && (pod.NodeName == "" || pod.NodeName == group.Name)
	})
}

// blockingTaint returns a lasting taint that keeps the pod off a node.
func blockingTaint(pod *corev1.PodSpec, node Node) (corev1.Taint, bool) {
	for _, taint := range node.Taints {
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !passing(taint) && !tolerates(pod.Tolerations, taint) {
			return taint, true
		}
	}
	return corev1.Taint{}, false
}

func tolerates(tolerations []corev1.Toleration, taint corev1.Taint) bool {
	return slices.ContainsFunc(tolerations, func(t corev1.Toleration) bool {
		return t.ToleratesTaint(klog.Logger{}, &taint, false)
	})
}

// CheckPlacement says why a pod, as it stands, can run on no node: for want
// of a role (NoNode) or because of taints (Tainted).
func CheckPlacement(pod *corev1.PodSpec, facts *Facts) (problem Notice, blocked bool) {
	// Stand-ins prove nothing about scheduling.
	if len(facts.Nodes) == 0 {
		return Notice{}, false
	}
	selected := selectedBy(pod, facts.groupsFor(pod))
	if len(selected) == 0 {
		field, required := requiredRoleField(pod)
		return Notice{Rule: RoleSelector, Field: field, Cause: NoNode, Reason: "no node has the required role and meets the other constraints, so no pod can be scheduled; " +
			"managed clusters have no control-plane nodes. Drop the role from the manifest, or label a node"}, required
	}
	var taint corev1.Taint
	for _, group := range selected {
		if taint, blocked = blockingTaint(pod, group.Node); !blocked {
			return Notice{}, false
		}
	}
	return Notice{Rule: RoleToleration, Field: Field{Kind: Tolerations}, Cause: Tainted, Reason: fmt.Sprintf(
		"the taint %s keeps the pods off the nodes that they require (%s); add a toleration to the manifest",
		plain(taint.ToString()), nameNodes(selected))}, true
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// nameNodes lists the first few nodes of some groups.
func nameNodes(groups []nodeGroup) string {
	const shown = 2
	var names []string
	var total int
	for _, group := range groups {
		total += len(group.names)
		names = append(names, group.names[:min(len(group.names), shown-len(names))]...)
	}
	if total > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), total-shown)
	}
	return strings.Join(names, ", ")
}
