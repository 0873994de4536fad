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

func (w *workload) planRoleSelector() {
	field, required := requiredRoleField(w.pod)
	if !required {
		return
	}
	if r := w.rewriteRoles(); r != nil {
		w.plan.refuse(RoleSelector, r)
	}
	w.warnOfPlacement(NoNode, field)
}

func (w *workload) rewriteRoles() *refusal {
	selected := filter(slices.Sorted(maps.Keys(w.pod.NodeSelector)), func(key string) bool {
		return meansRole(key, w.pod.NodeSelector[key])
	})
	before := requiredTerms(w.pod)
	after, r := w.widenTerms(before, selected)
	if r != nil {
		return r
	}
	if len(selected) == 0 && sameTerms(before, after) {
		return nil
	}

	pod := *w.pod
	pod.NodeSelector = maps.Clone(pod.NodeSelector)
	maps.DeleteFunc(pod.NodeSelector, func(key, _ string) bool { return slices.Contains(selected, key) })
	if len(pod.NodeSelector) == 0 && len(selected) > 0 {
		pod.NodeSelector = nil
	}
	pod.Affinity = withRequiredTerms(pod.Affinity, after)
	if len(selected) == 0 && !hasRoleValues(before) && w.alreadySelects(&pod) {
		return nil
	}

	for _, key := range selected {
		w.plan.Edits = append(w.plan.Edits, Edit{
			Rule: RoleSelector, Field: Field{Kind: NodeSelector, Name: key}, From: w.pod.NodeSelector[key],
			Reason: "distros differ on a role label's key and value, so node affinity replaces it",
		})
	}
	w.plan.Edits = append(w.plan.Edits, Edit{
		Rule: RoleSelector, Field: Field{Kind: NodeAffinity},
		Reason: "requires the role by Exists: " + describeRoles(after),
	})
	*w.pod = pod
	return nil
}

// alreadySelects reports whether widening would gain no node.
func (w *workload) alreadySelects(widened *corev1.PodSpec) bool {
	now := len(selectedBy(w.pod, w.groups))
	return now > 0 && now == len(selectedBy(widened, w.groups))
}

func (w *workload) widenTerms(terms []corev1.NodeSelectorTerm, selected []string) ([]corev1.NodeSelectorTerm, *refusal) {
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
			alternatives = w.widenTerm(term, selected)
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
func (w *workload) widenTerm(term corev1.NodeSelectorTerm, selected []string) []corev1.NodeSelectorTerm {
	required := slices.Clone(term.MatchExpressions)
	for _, key := range selected {
		required = append(required, exists(key))
	}
	var expressions []corev1.NodeSelectorRequirement
	named, slot, seen := map[*role][]string{}, map[*role]int{}, map[string]bool{}
	for _, e := range required {
		if !requiresRole(e) {
			expressions = append(expressions, e)
			continue
		}
		if seen[e.Key] {
			continue
		}
		seen[e.Key] = true
		if r := roleOf(e.Key); r != nil {
			if named[r] = append(named[r], e.Key); len(named[r]) > 1 {
				continue
			}
			slot[r] = len(expressions)
		}
		expressions = append(expressions, exists(e.Key))
	}

	terms := []corev1.NodeSelectorTerm{{MatchExpressions: expressions, MatchFields: term.MatchFields}}
	for _, r := range []*role{controlPlane, worker} {
		if len(named[r]) == 0 {
			continue
		}
		var product []corev1.NodeSelectorTerm
		for _, t := range terms {
			for _, key := range w.acceptedKeys(r, named[r]) {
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
		terms[i].MatchExpressions = filter(terms[i].MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			repeated := requiresRole(e) && seen[e.Key]
			seen[e.Key] = seen[e.Key] || requiresRole(e)
			return !repeated
		})
	}
	return terms
}

// acceptedKeys returns the labels of which any one gives a node the role.
func (w *workload) acceptedKeys(r *role, named []string) []string {
	if len(named) > 1 && !allMicroK8s(w.groups) {
		// Alone, a label that kubelets give themselves would open the role to any node.
		named = filter(named, func(key string) bool { return !isMicroK8sKey(key) })
	}
	keys := slices.Concat(named, r.spellings(w.groups))
	if !slices.ContainsFunc(w.groups, func(g nodeGroup) bool { return r.heldBy(g, r.keys) }) {
		keys = append(keys, w.options.Prior.RoleKeys...)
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
		return slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return requiresRole(e) && e.Operator == corev1.NodeSelectorOpIn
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
		for _, e := range filter(term.MatchExpressions, requiresRole) {
			names = append(names, plain(strings.TrimPrefix(e.Key, rolePrefix)))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
