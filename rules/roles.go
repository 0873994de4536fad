package rules

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

const (
	rolePrefix           = "node-role.kubernetes.io/"
	microK8sControlPlane = "node.kubernetes.io/microk8s-controlplane"
	// legacyRoleKey holds the role in its value, so Exists would not do for it.
	legacyRoleKey, legacyControlPlane = "kubernetes.io/role", "master"
	microK8sWorker                    = "node.kubernetes.io/microk8s-worker"
)

// role is one job of a node, under all the label keys that distros give it.
type role struct {
	// keys starts with the upstream spelling.
	keys []string
}

var (
	controlPlane = &role{[]string{rolePrefix + "control-plane", rolePrefix + "master", rolePrefix + "controlplane", microK8sControlPlane}}
	worker       = &role{[]string{rolePrefix + "worker", rolePrefix + "node", rolePrefix + "agent", microK8sWorker}}
)

func (r *role) has(key string) bool { return slices.Contains(r.keys, key) }

// spellings returns the upstream key, then those of the nodes that lack it.
func (r *role) spellings(groups []nodeGroup) []string {
	found := []string{r.keys[0]}
	for _, key := range r.keys[1:] {
		if isMicroK8sKey(key) && !allMicroK8s(groups) {
			continue
		}
		if slices.ContainsFunc(groups, func(g nodeGroup) bool { return r.heldBy(g, []string{key}) && !r.heldBy(g, found) }) {
			found = append(found, key)
		}
	}
	return found
}

func (r *role) heldBy(group nodeGroup, keys []string) bool {
	if r == controlPlane && group.AlwaysWorker {
		return false
	}
	return slices.ContainsFunc(keys, func(key string) bool {
		_, has := group.Labels[key]
		return has
	})
}

func isMicroK8sKey(key string) bool { return key == microK8sControlPlane || key == microK8sWorker }

// allMicroK8s guards MicroK8s's role labels, which any kubelet may give itself.
func allMicroK8s(groups []nodeGroup) bool {
	return len(groups) > 0 && !slices.ContainsFunc(groups, func(g nodeGroup) bool { return !g.MicroK8s })
}

// IsRoleKey reports whether a node label names a role.
func IsRoleKey(key string) bool { return strings.HasPrefix(key, rolePrefix) || isMicroK8sKey(key) }

// meansRole reports whether a label's value only says that the node has the role.
func meansRole(key, value string) bool {
	if isMicroK8sKey(key) {
		return key == "node.kubernetes.io/"+value
	}
	return strings.HasPrefix(key, rolePrefix) && (value == "" || value == "true")
}

// requiresRole reports whether an expression only asks that a node has a role.
func requiresRole(e corev1.NodeSelectorRequirement) bool {
	switch e.Operator {
	case corev1.NodeSelectorOpExists:
		return IsRoleKey(e.Key) && len(e.Values) == 0
	case corev1.NodeSelectorOpIn:
		return len(e.Values) > 0 && !slices.ContainsFunc(e.Values, func(v string) bool { return !meansRole(e.Key, v) })
	default:
		return false
	}
}

func requiresLegacyRole(e corev1.NodeSelectorRequirement) bool {
	return e.Key == legacyRoleKey && e.Operator == corev1.NodeSelectorOpIn && slices.Equal(e.Values, []string{legacyControlPlane})
}

func namesLegacyRole(pod *corev1.PodSpec) bool {
	return pod.NodeSelector[legacyRoleKey] == legacyControlPlane || slices.ContainsFunc(requiredTerms(pod), func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return e.Key == legacyRoleKey && e.Operator == corev1.NodeSelectorOpIn && slices.Contains(e.Values, legacyControlPlane)
		})
	})
}

// requiredRoleField returns the field, if any, by which a pod asks for a role.
func requiredRoleField(pod *corev1.PodSpec) (Field, bool) {
	for key, value := range pod.NodeSelector {
		if IsRoleKey(key) || key == legacyRoleKey && value == legacyControlPlane {
			return Field{Kind: NodeSelector}, true
		}
	}
	for _, term := range requiredTerms(pod) {
		if slices.ContainsFunc(term.MatchExpressions, requiresRole) {
			return Field{Kind: NodeAffinity}, true
		}
	}
	if namesLegacyRole(pod) {
		return Field{Kind: NodeAffinity}, true
	}
	return Field{}, false
}
