package status

import (
	"cmp"
	"fmt"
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

	// optedIn is false for an object that is shown only because it was named.
	optedIn bool
	// warnings are the notices that belong under the table, whatever its state.
	warnings []string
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

// outlook is what the webhook would say of an object: sent again as it is, sent with a new replan, and created anew.
type outlook struct{ again, replanned, fresh tailor.Decision }

func (s *survey) outlookOf(o *tailor.Object, mode tailor.Mode, facts *rules.Facts) (outlook, error) {
	decide := func(sent, stored *tailor.Object) (tailor.Decision, error) {
		return tailor.Decide(tailor.Request{Object: sent, Stored: stored, Facts: facts, ExtraRules: s.installation.ExtraRules()})
	}
	stored := o
	if o.HasRecord() && mode == tailor.Enforce {
		// Only its own mode lets an assumed root show that the record is stale.
		stored = annotated(o, rules.ModeKey, string(tailor.Enforce))
	}
	again, errAgain := decide(stored, stored)
	replanned, errReplanned := decide(annotated(stored, rules.ReplanKey, o.Meta.Annotations[rules.ReplanKey]+"+"), stored)
	fresh, errFresh := decide(o.Written(), nil)
	return outlook{again, replanned, fresh}, cmp.Or(errAgain, errReplanned, errFresh)
}

func annotated(o *tailor.Object, key, value string) *tailor.Object {
	changed := *o
	changed.Meta = o.Meta.DeepCopy()
	metav1.SetMetaDataAnnotation(changed.Meta, key, value)
	return &changed
}

func (s *survey) judge(o *tailor.Object, facts *rules.Facts) (Object, error) {
	result := Object{Kind: o.Kind, Namespace: o.Meta.Namespace, Name: o.Meta.Name, Changes: []Change{}, Notices: []string{}}
	result.Mode, result.ModeFrom = s.modeOf(o)
	result.optedIn = o.HasRecord() || result.Mode == tailor.Enforce || result.Mode == tailor.Audit
	outlook, err := s.outlookOf(o, result.Mode, facts)
	if err != nil {
		return result, err
	}
	next, edits, notices := outlook.again, outlook.again.Plan.Edits, outlook.again.Plan.Notices
	switch {
	case o.Class != nil:
		// A stored class never changes, so its plan is that for a new one.
		if edits, notices = outlook.fresh.Plan.Edits, slices.Concat(notices, outlook.fresh.Plan.Notices); !o.HasRecord() {
			next = outlook.fresh
		}
	case next.Outcome == tailor.Stale:
		next, edits = outlook.replanned, outlook.replanned.Plan.Edits
	case next.Outcome == tailor.Repeated:
		edits = outlook.fresh.Plan.Edits
	}
	for _, edit := range edits {
		result.Changes = append(result.Changes, Change{edit.Rule, edit.Field.String(), edit.Reason})
	}
	for _, notice := range notices {
		// Most roots are only assumed, and doctor says where that matters.
		result.note(notice.String(), notice.Refused || notice.Cause != rules.Advice && notice.Cause != rules.RootUncertain && notice.Cause != tailor.Immutable)
	}
	if own, set := o.Mode(); set && !slices.Contains([]tailor.Mode{tailor.Enforce, tailor.Audit, tailor.Disabled}, own) {
		result.note(fmt.Sprintf("%s is %.40q, which counts as audit; use enforce, audit or disabled", rules.ModeKey, own), true)
	}
	result.KubeletRoot = cmp.Or(o.RecordedRoot(), next.Object.RecordedRoot())
	result.Diff, result.PendingDiff = diff(o.Written(), o), diff(o, next.Object)

	result.State = outlook.stateOf(o, result.Mode, len(next.Patch) > 0)
	if o.Template != nil && result.optedIn && !s.installation.Covers(o.Meta.Namespace) && result.State != Unchanged {
		result.State = OutOfScope
		result.note("the webhook is not asked about this namespace, so an apply stores the manifest untailored; "+
			"add the namespace to the chart's webhook.namespaces, or move the workload out of csi-tailor's own", true)
	}
	return result, nil
}

func (o *Object) note(text string, isWarning bool) {
	if slices.Contains(o.Notices, text) {
		return
	}
	if o.Notices = append(o.Notices, text); isWarning {
		o.warnings = append(o.warnings, text)
	}
}

func (l outlook) stateOf(o *tailor.Object, mode tailor.Mode, changes bool) State {
	refuses := func(n rules.Notice) bool { return n.Refused || n.Cause == tailor.BadRecord }
	// No refusal undoes a record, so a rule that would refuse today only warns.
	isOutdated := func(n rules.Notice) bool {
		return n.Refused && n.Cause != rules.RootUncertain || n.Cause == rules.ForeignRoot
	}
	switch {
	case l.again.Outcome == tailor.Stale:
		return Stale
	case slices.ContainsFunc(l.again.Plan.Notices, refuses), o.Class != nil && !o.HasRecord() && slices.ContainsFunc(l.fresh.Plan.Notices, refuses):
		return Refused
	case o.Template != nil && l.again.Outcome == tailor.Repeated && slices.ContainsFunc(l.fresh.Plan.Notices, isOutdated):
		return Stale
	case changes && mode != tailor.Enforce && !o.HasRecord():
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
