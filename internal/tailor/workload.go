package tailor

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// attempt is a plan for the author's pod, with its result and its record.
type attempt struct {
	pod    *corev1.PodSpec
	plan   rules.Plan
	record *record
	err    error
}

func (d *decider) decideWorkload() {
	written := d.recoverWritten()
	if d.disabled() {
		d.storeUntailored(written)
	} else if s, usable := d.usableSettings(); usable {
		d.tailor(written, s)
	}
	d.warnOfMountedVolumes()
	d.warnOfIdleRollback()
}

// inForce returns the record that the workload has lived by so far, or nil.
func (d *decider) inForce() *record { return cmp.Or(d.stored, d.incoming) }

// usableSettings falls back on the recorded settings where the object's are mistaken.
func (d *decider) usableSettings() (s settings, usable bool) {
	s, err := d.Object.settings()
	switch {
	case err == nil:
		return s, true
	case d.inForce() == nil:
		d.refuse(BadSetting, "%v; nothing is tailored until that is corrected", err)
		return s, false
	}
	d.refuse(BadSetting, "%v; the recorded settings stay in force", err)
	return d.inForce().settings(), true
}

func (d *decider) options(s settings) rules.WorkloadOptions {
	options := rules.WorkloadOptions{Rules: intersect(s.rules, d.Rules), Root: s.root, KeepStockMounts: s.keepStock, DropStockMounts: s.dropStock}
	if d.Stored != nil {
		mode, _ := d.Object.Mode()
		before, _ := d.Stored.settings()
		// Restarting an installed driver on a guess takes the consent of its own mode.
		options.CertainRootOnly = mode != Enforce && (mode == "" || d.inForce() != nil)
		options.Prior = d.inForce().prior()
		options.Prior.Pod, options.Prior.Reconsider = &d.Stored.Template.Spec, d.askedToReplan()
		options.Prior.Stated = before.root != "" && before.root == options.Prior.Root
	}
	return options
}

func (d *decider) tailor(written *corev1.PodSpec, s settings) {
	options := d.options(s)
	fresh := d.attempt(written, options)
	if d.stored != nil && fresh.record.String() == d.stored.String() {
		d.confirm(written, fresh, options)
		return
	}
	if repeat := d.repeatable(written, s, fresh, options); repeat != nil {
		d.store(repeat.replay(written), repeat, Repeated)
		if !s.recorded {
			d.warnIfStale(repeat, fresh)
		}
		return
	}
	switch {
	case fresh.err != nil && d.inForce() != nil:
		d.decision.Outcome = Denied
		d.notice(rules.Unsafe, "this change would leave the workload half tailored: %v. Split it, or set %s: %s to restore its own paths", fresh.err, ModeKey, Disabled)
	case fresh.err != nil:
		d.refuse(rules.Unsafe, "the workload is left alone: %v", fresh.err)
	case fresh.record == nil:
		d.adopt(fresh.plan)
		d.storeUntailored(written)
	default:
		d.adopt(fresh.plan)
		d.store(fresh.pod, fresh.record, Tailored)
	}
}

// confirm handles a new plan that is the recorded one.
func (d *decider) confirm(written *corev1.PodSpec, fresh attempt, options rules.WorkloadOptions) {
	fresh.plan.Edits = nil
	d.adopt(fresh.plan)
	d.store(fresh.pod, d.stored, Repeated)
	// An assumed root displaces the record only on request; say that it would.
	if slices.ContainsFunc(fresh.plan.Notices, func(n rules.Notice) bool { return n.Cause == rules.RootUncertain }) {
		options.Prior.Reconsider = true
		d.warnIfStale(d.stored, d.attempt(written, options))
	}
}

// recoverWritten returns the pod as its author wrote it. The request may hold
// the changes of two records: its own, from a rollback or an export, and the
// stored one's, left by a merge.
func (d *decider) recoverWritten() *corev1.PodSpec {
	if d.inForce() == nil {
		return &d.Object.Template.Spec
	}
	pod := d.Object.Template.Spec.DeepCopy()
	run := func(r *recovery) {
		r.run()
		d.removals = append(d.removals, r.removals...)
		d.decision.Plan.Notices = append(d.decision.Plan.Notices, r.notices...)
	}
	if d.incoming != nil && !d.carried {
		run(&recovery{record: d.incoming, pod: index(pod), witness: silence{}, carried: true})
	}
	if d.stored != nil {
		indexed := index(pod)
		d.witness = d.witnessFor(indexed)
		run(&recovery{
			record: d.stored, pod: indexed, witness: d.witness, carried: d.carried, patched: d.patchedMountFields(pod),
			stored: &d.Stored.Template.Spec, lostVolumes: lostVolumes(&d.Stored.Template.Spec, pod),
		})
	}
	return pod
}

func (d *decider) attempt(written *corev1.PodSpec, options rules.WorkloadOptions) attempt {
	var a attempt
	a.pod, a.plan = rules.PlanWorkload(written, d.Facts, options)
	a.record, a.err = newRecord(written, a.pod, a.plan)
	return a
}

// askedToReplan compares with the stored object rather than the record, so
// that losing the annotation again changes nothing.
func (d *decider) askedToReplan() bool {
	changed := func(now, before map[string]string) bool {
		return now[ReplanKey] != "" && now[ReplanKey] != before[ReplanKey]
	}
	return changed(d.Object.Meta.Annotations, d.Stored.Meta.Annotations) || changed(d.Object.Template.Annotations, d.Stored.Template.Annotations)
}

func (d *decider) settingsUnchanged(s settings) bool {
	before, err := d.Stored.settings()
	now, _ := d.Object.Mode()
	was, _ := d.Stored.Mode()
	// A mode that comes and goes must not move paths again, but it does end the wait for a certain root.
	consents := now == Enforce && was != Enforce && d.stored.Root == ""
	return s.recorded || err == nil && before.equal(s) && !consents
}

// repeatable returns the stored decision, if the request changes nothing that the rules read.
func (d *decider) repeatable(written *corev1.PodSpec, s settings, fresh attempt, options rules.WorkloadOptions) *record {
	if d.stored == nil || options.Prior.Reconsider || !d.settingsUnchanged(s) {
		return nil
	}
	before := d.stored.written(&d.Stored.Template.Spec)
	shifts, same := d.stored.inputsOf(before).shiftsTo(d.stored.inputsOf(written))
	if !same || d.attempt(before, options).record.shifted(shifts).String() != fresh.record.String() {
		return nil
	}
	return d.stored.shifted(shifts)
}

func (d *decider) warnIfStale(kept *record, today attempt) {
	if today.err != nil || today.record.String() == kept.String() {
		return
	}
	change := "today's plan differs"
	switch root := today.plan.Root; root {
	case d.stored.Root:
	case "":
		change = "paths would no longer move to " + d.stored.Root
	default:
		change = "paths would now move to " + root
	}
	d.decision.Outcome = Stale
	d.notice(StaleRecord, "the recorded decision is kept but stale: %s. To plan again, which restarts the pods, give the annotation %s a new value", change, ReplanKey)
}

// warnOfMountedVolumes speaks up where a node plugin is taken off the root on its owner's word, not the facts'.
func (d *decider) warnOfMountedVolumes() {
	if d.stored == nil || d.stored.Root == "" || d.Object.releasesPaths() == "" {
		return
	}
	if slices.ContainsFunc(rules.Registrations(&d.decision.Object.Template.Spec), func(r rules.Registration) bool {
		return strings.HasPrefix(r.Endpoint, rules.StockRoot+"/") && !strings.HasPrefix(r.Endpoint, d.stored.Root+"/")
	}) {
		d.notice(rules.Advice, "with the stock paths, this node plugin cannot unmount the volumes that it serves now, and their pods could never be deleted. "+
			"Those pods must go first: if any are left, set %s: %s again before you delete them", ModeKey, Enforce)
	}
}

// warnOfIdleRollback speaks up where an earlier revision was sent, and tailored into the current one.
func (d *decider) warnOfIdleRollback() {
	if d.stored == nil || d.carried || d.decision.Outcome == Denied {
		return
	}
	if (d.incoming != nil || isRollback(d.witness)) && equal(d.decision.Object.Template, d.Stored.Template) {
		d.notice(rules.Advice, "this rollback changes nothing, since that revision is tailored into the current one. To go back to the manifest's own template, set %s: %s", ModeKey, Disabled)
	}
}

func (d *decider) storeUntailored(written *corev1.PodSpec) {
	if d.inForce() != nil {
		d.store(written, nil, Restored)
	}
}

func (d *decider) store(pod *corev1.PodSpec, r *record, outcome Outcome) {
	object := *d.Object
	object.Template = &corev1.PodTemplateSpec{ObjectMeta: *d.Object.Template.ObjectMeta.DeepCopy(), Spec: *pod}
	d.decision.Outcome, d.decision.Object, d.decision.InForce = outcome, &object, r.inForce()
	if d.OmitRecord {
		r = nil
	}
	setRecord(&object.Template.ObjectMeta, r.String())
}
