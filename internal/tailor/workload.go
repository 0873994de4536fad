package tailor

import (
	"cmp"
	"slices"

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
	inForce := cmp.Or(d.stored, d.incoming)
	if d.disabled() {
		d.storeUntailored(written, inForce)
		return
	}
	s, err := d.Object.settings()
	switch {
	case err == nil:
	case inForce == nil:
		d.refuse(BadSetting, "%v; nothing is tailored until that is corrected", err)
		return
	default:
		d.refuse(BadSetting, "%v; the recorded settings stay in force", err)
		s = inForce.settings()
	}

	mode, _ := d.Object.Mode()
	options := rules.WorkloadOptions{
		Rules: intersect(s.rules, d.Rules), Root: s.root, KeepStockMounts: s.keepStock,
		// Restarting an installed driver on a guess takes the consent of its own mode.
		CertainRootOnly: d.Stored != nil && mode != Enforce && (mode == "" || inForce != nil),
	}
	if d.Stored != nil {
		before, _ := d.Stored.settings()
		options.Prior = inForce.prior()
		options.Prior.Reconsider = d.askedToReplan() || before.root != "" && s.root == ""
	}
	fresh := d.attempt(written, options)
	same := d.stored != nil && fresh.record.String() == d.stored.String()
	var repeat *record
	if d.stored != nil && !same && !options.Prior.Reconsider && (err != nil || d.settingsUnchanged(s)) {
		repeat = d.repeatable(written, fresh, options)
	}

	switch {
	case same:
		fresh.plan.Edits = nil
		d.adopt(fresh.plan)
		d.store(fresh.pod, d.stored, Repeated)
		// An assumed stock root displaces the record only on request; say that it would.
		if slices.ContainsFunc(fresh.plan.Notices, func(n rules.Notice) bool { return n.Cause == rules.RootUncertain }) {
			options.Prior.Reconsider = true
			d.warnIfStale(d.stored, d.attempt(written, options))
		}
	case repeat != nil:
		d.store(repeat.replay(written), repeat, Repeated)
		if err == nil {
			d.warnIfStale(repeat, fresh)
		}
	case fresh.err != nil && inForce != nil:
		d.refuse(rules.Unsafe, "the recorded decision stays, since a new one cannot be kept: %v", fresh.err)
		d.store(inForce.replay(written), inForce, Repeated)
	case fresh.err != nil:
		d.refuse(rules.Unsafe, "the workload is left alone: %v", fresh.err)
	case fresh.record == nil:
		d.adopt(fresh.plan)
		d.storeUntailored(written, inForce)
	default:
		d.adopt(fresh.plan)
		d.store(fresh.pod, fresh.record, Tailored)
	}
}

// recoverWritten returns the pod as its author wrote it. The request may hold
// the changes of two records: its own, from a rollback or an export, and the
// stored one's, left by a merge.
func (d *decider) recoverWritten() *corev1.PodSpec {
	if d.incoming == nil && d.stored == nil {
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
		run(&recovery{
			record: d.stored, pod: indexed, witness: d.witnessFor(indexed), carried: d.carried,
			stored: index(&d.Stored.Template.Spec), lostVolumes: lostVolumes(&d.Stored.Template.Spec, pod),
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
	return err == nil && before.equal(s) && !consents
}

// repeatable returns the stored decision, if the request changes nothing that the rules read.
func (d *decider) repeatable(written *corev1.PodSpec, fresh attempt, options rules.WorkloadOptions) *record {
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

func (d *decider) storeUntailored(written *corev1.PodSpec, was *record) {
	if was != nil {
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
