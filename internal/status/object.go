package status

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// State is what the webhook has done to an object, or would do. The values are promised to users.
type State string

// The states. The last three are problems.
const (
	Unchanged       State = "unchanged"
	Tailored        State = "tailored"
	WouldChange     State = "would-change"
	WaitingForWrite State = "waiting-for-write"
	Stale           State = "stale"
	Refused         State = "refused"
	OutOfScope      State = "out-of-scope"
)

// Object is one that has opted in, or is tailored.
type Object struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Mode is the one in effect, and ModeFrom where it is set.
	Mode     tailor.Mode `json:"mode"`
	ModeFrom string      `json:"modeFrom"`
	// KubeletRoot is where its paths have moved, or would move.
	KubeletRoot string `json:"kubeletRoot,omitempty"`
	State       State  `json:"state"`
	// Changes are today's plan for what its author wrote.
	Changes []Change `json:"changes"`
	Notices []string `json:"notices"`
	// Diff leads from what its author wrote to what is stored, and PendingDiff from there to today's plan.
	Diff        string `json:"diff,omitempty"`
	PendingDiff string `json:"pendingDiff,omitempty"`
}

// Change is one edit of a plan.
type Change struct {
	Rule   rules.Rule `json:"rule"`
	Field  string     `json:"field"`
	Reason string     `json:"reason"`
}

// modeOf follows the chart's match conditions. The mode is empty for an object that has not opted in.
func (s *survey) modeOf(o *tailor.Object) (mode tailor.Mode, from string) {
	mode, from = o.ModeAndSource()
	label, labelled := s.namespaceModes[o.Meta.Namespace]
	switch {
	case from != "":
	case o.Class != nil && s.installation.ClassMode() != "" && cluster.CoveredByClassMode(o.Class.Provisioner):
		mode, from = tailor.Mode(s.installation.ClassMode()), "chart's storageClasses.mode"
	case o.Template != nil && labelled && cluster.CoveredByNamespace(&o.Template.Spec) && (!o.HasRecord() || label == string(tailor.Enforce)):
		mode, from = tailor.Mode(label), "namespace label"
	case !o.HasRecord():
		return "", ""
	}
	switch {
	case mode == tailor.Disabled:
	case o.HasRecord() && mode != tailor.Enforce:
		return tailor.Enforce, "its record"
	case mode != tailor.Enforce:
		mode = tailor.Audit
	case !o.HasRecord() && s.installation.Flag("mode") == string(tailor.Audit):
		return tailor.Audit, "chart's mode"
	}
	return mode, from
}

// judge asks what the webhook would say if the object were sent again as it is.
func (s *survey) judge(o *tailor.Object, facts *rules.Facts) (Object, error) {
	result := Object{Kind: o.Kind, Namespace: o.Meta.Namespace, Name: o.Meta.Name, Changes: []Change{}, Notices: []string{}}
	result.Mode, result.ModeFrom = s.modeOf(o)
	sent := *o
	if o.HasRecord() && result.Mode == tailor.Enforce {
		// Only its own mode lets an assumed root show that the record is stale.
		sent.Meta = o.Meta.DeepCopy()
		metav1.SetMetaDataAnnotation(sent.Meta, rules.ModeKey, string(tailor.Enforce))
	}
	again := tailor.Request{Object: &sent, Stored: &sent, Facts: facts, ExtraRules: s.installation.ExtraRules()}
	decision, errAgain := tailor.Decide(again)
	again.Object, again.Stored = o.Written(), nil
	fresh, errFresh := tailor.Decide(again)
	if err := cmp.Or(errAgain, errFresh); err != nil {
		return result, err
	}
	// A stored class never changes, so its plan is that for a new one.
	next, plan := decision, fresh.Plan
	if !o.HasRecord() && o.Class == nil || decision.Outcome == tailor.Tailored {
		plan = decision.Plan
	} else if decision.Outcome == tailor.Stale || !o.HasRecord() {
		next = fresh
	}
	for _, edit := range plan.Edits {
		result.Changes = append(result.Changes, Change{edit.Rule, edit.Field.String(), edit.Reason})
	}
	for _, notice := range decision.Plan.Notices {
		result.Notices = append(result.Notices, notice.String())
	}
	result.KubeletRoot = cmp.Or(o.RecordedRoot(), next.Object.RecordedRoot())
	result.Diff, result.PendingDiff = diff(again.Object, o), diff(o, next.Object)

	result.State = stateOf(o, decision, result.Mode, len(next.Patch) > 0)
	if o.Template != nil && !s.installation.Covers(o.Meta.Namespace) && result.State != Unchanged {
		result.State = OutOfScope
		result.Notices = append(result.Notices, "the webhook is not asked about this namespace, so an apply stores the manifest untailored; "+
			"add the namespace to the chart's webhook.namespaces, or move the workload out of csi-tailor's own")
	}
	return result, nil
}

func stateOf(o *tailor.Object, decision tailor.Decision, mode tailor.Mode, changes bool) State {
	switch {
	case decision.Outcome == tailor.Stale:
		return Stale
	case slices.ContainsFunc(decision.Plan.Notices, func(n rules.Notice) bool { return n.Refused || n.Cause == tailor.BadRecord }):
		return Refused
	case changes && mode == tailor.Audit:
		return WouldChange
	case changes:
		return WaitingForWrite
	case o.HasRecord():
		return Tailored
	}
	return Unchanged
}

// diff leaves out the record.
func diff(before, after *tailor.Object) string {
	text := func(o *tailor.Object) string {
		var data []byte
		// Plain data: this cannot fail.
		if o.Class != nil {
			data, _ = yaml.Marshal(storagev1.StorageClass{Provisioner: o.Class.Provisioner, Parameters: o.Class.Parameters, AllowedTopologies: o.Class.AllowedTopologies})
		} else {
			data, _ = yaml.Marshal(o.Template.Spec)
		}
		return string(data)
	}
	from := text(before)
	unified, _ := udiff.ToUnified("", "", from, udiff.Lines(from, text(after)), 1)
	return strings.TrimPrefix(unified, "--- \n+++ \n")
}
