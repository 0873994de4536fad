package rules

// role-toleration extends a toleration of the control-plane taint to the
// spelling and value that this cluster's nodes carry.
//
// Fields: tolerations, to which it only appends.

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

func (w *workload) planRoleToleration() {
	written := filter(w.pod.Tolerations, func(t corev1.Toleration) bool {
		return controlPlane.has(t.Key) && (t.Operator == corev1.TolerationOpExists || meansRole(t.Key, t.Value))
	})
	for _, taint := range w.controlPlaneTaints() {
		for _, model := range written {
			if tolerates(w.pod.Tolerations, taint) || model.Effect != "" && taint.Effect != "" && model.Effect != taint.Effect {
				continue
			}
			added := *model.DeepCopy()
			added.Key, added.Value = taint.Key, taint.Value
			if taint.Value != "" {
				added.Operator = corev1.TolerationOpEqual
			}
			w.pod.Tolerations = append(w.pod.Tolerations, added)
			w.plan.Edits = append(w.plan.Edits, Edit{
				Rule: RoleToleration, Field: Field{Kind: Tolerations, Name: taint.Key},
				Reason: fmt.Sprintf("the manifest tolerates %s, and nodes here are tainted %s", model.Key, plain(taint.ToString())),
			})
		}
	}
	tainted := slices.ContainsFunc(w.groups, func(g nodeGroup) bool { return len(g.Taints) > 0 })
	if _, required := requiredRoleField(w.pod); required && tainted {
		w.warnOfPlacement(Tainted, Field{Kind: Tolerations})
	}
}

// controlPlaneTaints returns the cluster's spellings of the taint in a fixed
// order, or the earlier ones while no control-plane node is to be seen.
func (w *workload) controlPlaneTaints() []corev1.Taint {
	var taints []corev1.Taint
	var visible bool
	for _, group := range w.groups {
		visible = visible || controlPlane.heldBy(group, controlPlane.keys)
		taints = append(taints, filter(group.Taints, func(t corev1.Taint) bool {
			return controlPlane.has(t.Key) && !isMicroK8sKey(t.Key) && meansRole(t.Key, t.Value)
		})...)
	}
	if !visible && len(taints) == 0 {
		for _, t := range w.options.Prior.Tolerations {
			taints = append(taints, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
		}
	}
	slices.SortFunc(taints, func(a, b corev1.Taint) int { return cmp.Compare(a.ToString(), b.ToString()) })
	return taints
}
