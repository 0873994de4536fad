package rules

// role-selector makes a required node role match however the cluster spells it.
//
// Fields: nodeSelector, and the required terms of affinity.nodeAffinity.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// maxTerms bounds the affinity that a rewrite makes: spellings multiply terms.
const maxTerms = 128

// RoleSelector is the rule that makes a required role match on any distro.
const RoleSelector Rule = "role-selector"

var roleSelector = definition{
	name: RoleSelector, byDefault: true, planWorkload: (*editor).planRoleSelector,
	summary: "Turns a required node role into Exists affinity, in the cluster's own spelling.",
	cases: func() []Case {
		return []Case{
			{"control-plane", strings.Join(controlPlane.keys, ", ")}, {"worker", strings.Join(worker.keys, ", ")},
			{legacyRoleKey + "=" + legacyControlPlane, "Means control-plane, where no Node has this label"},
		}
	},
}

func (e *editor) planRoleSelector() {
	field, required := requiredRoleField(e.pod)
	if !required {
		return
	}
	wasLegacy := namesLegacyRole(e.pod)
	if r := e.rewriteRoles(); r != nil {
		e.refuse(r)
	}
	if wasLegacy && !namesLegacyRole(e.pod) && len(Registrations(e.pod)) > 0 {
		e.warn(field, Advice, "this node plugin now runs on the control plane. So does any twin that only excludes "+legacyRoleKey+"="+legacyControlPlane+
			", and the two would share a socket: make that one exclude "+controlPlane.keys[0])
	}
	if e.holdsLegacyRole {
		e.refuse(unsafe(field, "no node has "+legacyRoleKey+"="+legacyControlPlane+", but the workload was stored that way, and mending it starts or restarts pods. "+
			"To go ahead, give the annotation "+ReplanKey+" a new value"))
		return
	}
	e.warnOfPlacement(NoNode, field)
}

func (e *editor) rewriteRoles() *refusal {
	selected := filter(slices.Sorted(maps.Keys(e.pod.NodeSelector)), func(key string) bool {
		return meansRole(key, e.pod.NodeSelector[key]) || key == legacyRoleKey && e.pod.NodeSelector[key] == legacyControlPlane && e.legacyRoleIsUnused()
	})
	before := requiredTerms(e.pod)
	after, r := e.widenTerms(before, selected)
	if r != nil {
		return r
	}
	if len(selected) == 0 && sameTerms(before, after) {
		return nil
	}

	pod := *e.pod
	pod.NodeSelector = maps.Clone(pod.NodeSelector)
	maps.DeleteFunc(pod.NodeSelector, func(key, _ string) bool { return slices.Contains(selected, key) })
	if len(pod.NodeSelector) == 0 && len(selected) > 0 {
		pod.NodeSelector = nil
	}
	pod.Affinity = withRequiredTerms(pod.Affinity, after)
	if len(selected) == 0 && !hasRoleValues(before) && e.alreadySelects(&pod) {
		return nil
	}

	for _, key := range selected {
		e.note(Edit{
			Field: Field{Kind: NodeSelector, Name: key}, From: e.pod.NodeSelector[key],
			Reason: "distros differ on a role label's key and value, so node affinity replaces it",
		})
	}
	e.note(Edit{
		Field:  Field{Kind: NodeAffinity},
		Reason: "requires the role by Exists: " + describeRoles(after),
	})
	*e.pod = pod
	return nil
}

// legacyRoleIsUnused reports whether there are nodes, and none has the legacy label. Where one has, it may mean that node alone.
func (e *editor) legacyRoleIsUnused() bool {
	seen := len(e.groups) > 0 || len(e.options.Prior.RoleKeys) > 0
	return seen && !e.holdsLegacyRole && !slices.ContainsFunc(e.groups, func(g nodeGroup) bool { return g.Labels[legacyRoleKey] == legacyControlPlane })
}

// legacyRoleIsSettled reports whether mending the legacy label could change a workload only because csi-tailor was upgraded.
func (e *editor) legacyRoleIsSettled() bool {
	prior := e.options.Prior
	return prior.Settled && !prior.Reconsider && prior.Pod != nil && namesLegacyRole(prior.Pod) && namesLegacyRole(e.pod)
}

// alreadySelects reports whether widening would gain no node.
func (e *editor) alreadySelects(widened *corev1.PodSpec) bool {
	now := len(selectedBy(e.pod, e.groups))
	return now > 0 && now == len(selectedBy(widened, e.groups))
}

func (e *editor) widenTerms(terms []corev1.NodeSelectorTerm, selected []string) ([]corev1.NodeSelectorTerm, *refusal) {
	if len(terms) == 0 && len(selected) == 0 {
		return terms, nil
	}
	unconstrained := len(terms) == 0
	if unconstrained {
		terms = []corev1.NodeSelectorTerm{{}}
	}
	var widened []corev1.NodeSelectorTerm
	seen := map[string]bool{}
	for _, term := range terms {
		alternatives := []corev1.NodeSelectorTerm{term}
		// An empty term matches no node; an expression would make it match some.
		if unconstrained || len(term.MatchExpressions)+len(term.MatchFields) > 0 {
			alternatives = e.widenTerm(term, selected)
		}
		for _, alternative := range alternatives {
			if id := termID(alternative); !seen[id] {
				seen[id] = true
				widened = append(widened, alternative)
			}
		}
		if len(widened) > maxTerms {
			return nil, unsafe(Field{Kind: NodeAffinity}, fmt.Sprintf("the rewrite would need more than %d terms; write the role's Exists terms by hand", maxTerms))
		}
	}
	return widened, nil
}

// widenTerm returns one term for each spelling of the roles that a term requires.
func (e *editor) widenTerm(term corev1.NodeSelectorTerm, selected []string) []corev1.NodeSelectorTerm {
	required := slices.Clone(term.MatchExpressions)
	for _, key := range selected {
		if key == legacyRoleKey {
			key = controlPlane.keys[0]
		}
		required = append(required, exists(key))
	}
	for i := range required {
		if requiresLegacyRole(required[i]) && e.legacyRoleIsUnused() {
			required[i] = exists(controlPlane.keys[0])
		}
	}
	var expressions []corev1.NodeSelectorRequirement
	named, slot, seen := map[*role][]string{}, map[*role]int{}, map[string]bool{}
	for _, requirement := range required {
		if !requiresRole(requirement) {
			expressions = append(expressions, requirement)
			continue
		}
		if seen[requirement.Key] {
			continue
		}
		seen[requirement.Key] = true
		if r := roleOf(requirement.Key); r != nil {
			if named[r] = append(named[r], requirement.Key); len(named[r]) > 1 {
				continue
			}
			slot[r] = len(expressions)
		}
		expressions = append(expressions, exists(requirement.Key))
	}

	terms := []corev1.NodeSelectorTerm{{MatchExpressions: expressions, MatchFields: term.MatchFields}}
	for _, r := range []*role{controlPlane, worker} {
		if len(named[r]) == 0 {
			continue
		}
		var product []corev1.NodeSelectorTerm
		for _, t := range terms {
			for _, key := range e.acceptedKeys(r, named[r]) {
				spelled := t.DeepCopy()
				spelled.MatchExpressions[slot[r]] = exists(key)
				product = append(product, *spelled)
			}
		}
		terms = product
	}
	for i := range terms {
		// A spelling may be one that the term requires anyway.
		clear(seen)
		terms[i].MatchExpressions = filter(terms[i].MatchExpressions, func(requirement corev1.NodeSelectorRequirement) bool {
			repeated := requiresRole(requirement) && seen[requirement.Key]
			seen[requirement.Key] = seen[requirement.Key] || requiresRole(requirement)
			return !repeated
		})
	}
	return terms
}

// acceptedKeys returns the labels of which any one gives a node the role.
func (e *editor) acceptedKeys(r *role, named []string) []string {
	if len(named) > 1 && !allMicroK8s(e.groups) {
		// Alone, a label that kubelets give themselves would open the role to any node.
		named = filter(named, func(key string) bool { return !isMicroK8sKey(key) })
	}
	keys := slices.Concat(named, r.spellings(e.groups))
	if !slices.ContainsFunc(e.groups, func(g nodeGroup) bool { return r.heldBy(g, r.keys) }) {
		keys = append(keys, e.options.Prior.RoleKeys...)
	}
	return filter(r.keys, func(key string) bool { return slices.Contains(keys, key) })
}

func roleOf(key string) *role {
	switch {
	case controlPlane.has(key):
		return controlPlane
	case key == worker.keys[0] || key == microK8sWorker:
		// A manifest that asks for node or agent may mean a pool of its own.
		return worker
	default:
		return nil
	}
}

func exists(key string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpExists}
}

func hasRoleValues(terms []corev1.NodeSelectorTerm) bool {
	return slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(requirement corev1.NodeSelectorRequirement) bool {
			return requiresRole(requirement) && requirement.Operator == corev1.NodeSelectorOpIn
		})
	})
}

func termID(term corev1.NodeSelectorTerm) string {
	return fmt.Sprintf("%q %q", term.MatchExpressions, term.MatchFields)
}

// sameTerms ignores order and repeats, which mean nothing among alternatives.
func sameTerms(a, b []corev1.NodeSelectorTerm) bool {
	ids := func(terms []corev1.NodeSelectorTerm) map[string]bool {
		set := map[string]bool{}
		for _, term := range terms {
			set[termID(term)] = true
		}
		return set
	}
	return maps.Equal(ids(a), ids(b))
}

func withRequiredTerms(affinity *corev1.Affinity, terms []corev1.NodeSelectorTerm) *corev1.Affinity {
	if affinity = affinity.DeepCopy(); affinity == nil {
		affinity = &corev1.Affinity{}
	}
	if affinity.NodeAffinity == nil {
		affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: terms}
	return affinity
}

func describeRoles(terms []corev1.NodeSelectorTerm) string {
	var names []string
	for _, term := range terms {
		for _, requirement := range filter(term.MatchExpressions, requiresRole) {
			names = append(names, plain(strings.TrimPrefix(requirement.Key, rolePrefix)))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
