package rules

import (
	corev1 "k8s.io/api/core/v1"
)

// WorkloadOptions adjusts PlanWorkload. The zero value runs the default rules.
type WorkloadOptions struct {
	// Rules limits the rules that run. Nil means the default ones.
	Rules []Rule
	// Root overrides the nodes' kubelet root. It must pass ValidateRoot.
	Root string
	// KeepStockMounts leaves each moved mount at its stock path as well.
	KeepStockMounts bool
	// CertainRootOnly refuses to move paths to a root that is only assumed.
	CertainRootOnly bool
	// Prior is the decision in force, which unclear facts and refusals never undo.
	Prior Prior
	// DropStockMounts never keeps one. With neither, only programs that need them keep their stock mounts.
	DropStockMounts bool
}

// Prior is what an earlier plan learned from the cluster.
type Prior struct {
	// Root is the root that paths were moved to.
	Root string
	// Reconsider lets a stock root that is only assumed replace Root.
	Reconsider bool
	// RoleKeys are the spellings of roles that were added.
	RoleKeys []string
	// Tolerations are those that were added.
	Tolerations []corev1.Toleration
	// Stated is set where the workload itself named Root, so that no assumed root replaces it unasked.
	Stated bool
	// Pod is the template in force. While its driver is registered, no assumed root replaces the one that it uses.
	Pod *corev1.PodSpec
}

// PlanWorkload returns the pod as it should run on this cluster, and why.
func PlanWorkload(pod *corev1.PodSpec, facts *Facts, options WorkloadOptions) (*corev1.PodSpec, Plan) {
	e := &editor{pod: pod.DeepCopy(), options: options, facts: facts, groups: facts.groupsFor(pod)}
	for _, d := range definitions {
		if d.planWorkload != nil && d.name.selected(options.Rules) {
			e.rule = d.name
			d.planWorkload(e)
		}
	}
	return e.pod, e.plan
}

func (e *editor) warnOfPlacement(cause Cause, written Field) {
	if problem, blocked := CheckPlacement(e.pod, e.facts); blocked && problem.Cause == cause {
		problem.Field = written
		e.plan.Notices = append(e.plan.Notices, problem)
	}
}
