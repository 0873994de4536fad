package rules

import (
	corev1 "k8s.io/api/core/v1"
)

// WorkloadOptions adjusts PlanWorkload. The zero value runs every rule.
type WorkloadOptions struct {
	// Rules limits the rules that run. Nil means all.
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
	w := &workload{pod: pod.DeepCopy(), options: options, facts: facts, groups: facts.groupsFor(pod)}
	// Roles come first: they decide the nodes whose root counts.
	if RoleSelector.selected(options.Rules) {
		w.planRoleSelector()
	}
	if RoleToleration.selected(options.Rules) {
		w.planRoleToleration()
	}
	if KubeletRoot.selected(options.Rules) {
		w.planKubeletRoot()
	}
	return w.pod, w.plan
}

// workload is a pod on its way through the rules.
type workload struct {
	pod     *corev1.PodSpec
	options WorkloadOptions
	groups  []nodeGroup
	facts   *Facts
	plan    Plan
}

func (w *workload) warnOfPlacement(cause Cause, written Field) {
	if problem, blocked := CheckPlacement(w.pod, w.facts); blocked && problem.Cause == cause {
		problem.Field = written
		w.plan.Notices = append(w.plan.Notices, problem)
	}
}
