package rules

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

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
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !isConditionTaint(taint) && !tolerates(pod.Tolerations, taint) {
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
