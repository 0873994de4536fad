package doctor

import (
	"slices"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

var correctTheManifest = Step{Text: "Correct the annotation in the manifest, and apply it again."}

func checkSettings(e *examination, w *workload) []Finding {
	findings := ignoredKeys(w.Object, w.ref)
	if notice, mistaken := mistakeIn(e.optedIn(w)); mistaken {
		k := map[rules.Cause]*kind{tailor.BadRecord: badRecord, tailor.BadSetting: badSetting}[notice.Cause]
		findings = append(findings, k.about(w.ref, sentence(notice.Reason), correctTheManifest))
	}
	return findings
}

func ignoredKeys(object *tailor.Object, ref Ref) (findings []Finding) {
	for _, text := range object.IgnoredKeys() {
		findings = append(findings, ignoredKey.about(ref, sentence(text), correctTheManifest))
	}
	return findings
}

// mistakeIn returns what keeps a workload from being planned at all, so that no plan says anything about it.
func mistakeIn(decision tailor.Decision) (rules.Notice, bool) {
	notices := decision.Plan.Notices
	if i := slices.IndexFunc(notices, func(n rules.Notice) bool { return n.Cause == tailor.BadRecord || n.Cause == tailor.BadSetting }); i >= 0 {
		return notices[i], true
	}
	return rules.Notice{}, false
}
