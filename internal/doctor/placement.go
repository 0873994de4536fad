package doctor

import (
	"fmt"

	"github.com/csi-tailor/csi-tailor/rules"
)

func (e *examination) checkPlacement(w *workload) {
	problem, blocked := rules.CheckPlacement(&w.Template.Spec, e.facts)
	if !blocked {
		return
	}
	f := Finding{ID: "role-matches-no-node", Severity: Error, Object: w.ref, Cause: "No node has the role that it requires, as it spells it, and meets its other constraints."}
	if problem.Cause == rules.Tainted {
		f.ID, f.Cause = "taint-in-the-way", causeOf(problem)
	}
	decision := e.optedIn(w, rules.RoleSelector, rules.RoleToleration)
	if remaining, stillBlocked := rules.CheckPlacement(&decision.Object.Template.Spec, e.facts); stillBlocked {
		f.Fix = []Step{{Text: fmt.Sprintf("Tailoring is not enough: %s.", remaining.Reason)}}
	} else {
		f.Diff, f.Fix = podDiff(&w.Template.Spec, &decision.Object.Template.Spec), e.optIn(w, rules.RoleSelector, rules.RoleToleration)
	}
	e.add(f)
}
