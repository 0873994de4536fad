package doctor

import (
	"cmp"

	"github.com/csi-tailor/csi-tailor/rules"
)

var upgradeTheDriver = Step{Text: "Upgrade the whole driver. A later tag alone is not enough: later sidecars take other flags and need other rights."}

func checkSidecars(e *examination, w *workload) (findings []Finding) {
	for _, problem := range rules.CheckSidecars(w.pod(), cmp.Or(e.inventory.ServerVersion, e.facts.Version)) {
		findings = append(findings, sidecarTooOld.about(w.ref, causeOf(problem), upgradeTheDriver))
	}
	return findings
}
