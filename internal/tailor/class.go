package tailor

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/csi-tailor/csi-tailor/internal/sender"
	"github.com/csi-tailor/csi-tailor/rules"
)

func (d *decider) decideClass() {
	if d.Stored == nil {
		d.createClass()
		return
	}
	if r := cmp.Or(d.stored, d.incoming); r != nil && r.Class.Driver == d.Stored.Class.Provisioner {
		d.updateClass(r)
		return
	}
	if d.disabled() {
		return
	}
	s, _ := d.Object.settings()
	if _, plan := rules.PlanClass(d.Stored.Class, d.Facts, rules.ClassOptions{Rules: s.rules, Driver: s.driver}); len(plan.Edits) > 0 {
		d.notice(Immutable, "this class is stored with %s, which cannot change; only deleting and creating it again converts it", d.Stored.Class.Provisioner)
	} else {
		d.adopt(plan)
	}
}

func (d *decider) createClass() {
	written := d.Object.Class
	if d.incoming != nil {
		written = d.reverseExport(d.incoming.Class)
		d.storeClass(written, nil, Restored)
	}
	if d.disabled() {
		return
	}
	s, err := d.Object.settings()
	if err != nil {
		d.refuse(BadSetting, "%v; the class is left alone", err)
		return
	}
	tailored, plan := rules.PlanClass(written, d.Facts, rules.ClassOptions{Rules: intersect(s.rules, d.Rules), Driver: s.driver})
	if len(plan.Edits) == 0 {
		d.adopt(plan)
		return
	}
	r := newClassRecord(written, tailored)
	if size := len(r.String()); size > maxRecordSize {
		d.refuse(rules.Unsafe, "the class is left alone: its record would have %d bytes, and the limit is %d", size, maxRecordSize)
		return
	}
	d.adopt(plan)
	d.storeClass(tailored, r, Tailored)
}

// reverseExport returns what the author of an exported class wrote. A copy
// that has been edited since is its editor's own CSI class.
func (d *decider) reverseExport(r *classRecord) *storagev1.StorageClass {
	class := d.Object.Class.DeepCopy()
	if class.Provisioner == r.Driver && parametersDigest(class) == r.ParametersDigest && topologyDigest(class) == r.TopologyDigest {
		class.Provisioner, class.Parameters, class.AllowedTopologies = r.Provisioner, r.Parameters, r.AllowedTopologies
	}
	return class
}

// updateClass gives a re-applied manifest the stored result back. Where it
// makes no patch, the API server rejects the in-tree provisioner as an edit.
func (d *decider) updateClass(r *record) {
	sent, stored := d.Object.Class, d.Stored.Class
	if d.disabled() {
		d.notice(Immutable, "%s cannot restore a class, whose fields are immutable; it keeps %s until it is deleted and created again", Disabled, stored.Provisioner)
	}
	written, result := sent.DeepCopy(), sent.DeepCopy()
	switch sent.Provisioner {
	case r.Class.Provisioner:
		if key, edited := r.Class.editedParameter(sent, stored); edited {
			d.refuse(Immutable, "parameter %.80q differs from the class as it was created, and parameters are immutable; delete the class and create it again", key)
			return
		}
		written.Parameters = r.Class.withZones(sent.Parameters)
		written.AllowedTopologies = d.writtenTopology(r.Class, written)
		result.Provisioner, result.Parameters = stored.Provisioner, stored.Parameters
	case stored.Provisioner:
		// A patch to the stored class, or our own answer come round again.
		if d.incoming != nil && d.incoming.Class.TopologyDigest == topologyDigest(sent) {
			r = d.incoming
		}
		if r.Class.TopologyDigest == topologyDigest(sent) {
			d.storeClass(result, r, Repeated)
			return
		}
		written.Provisioner, written.Parameters = r.Class.Provisioner, r.Class.withZones(nil)
	default:
		return
	}

	if maps.Equal(written.Parameters, r.Class.Parameters) && equal(written.AllowedTopologies, r.Class.AllowedTopologies) &&
		r.Class.TopologyDigest == topologyDigest(stored) {
		result.AllowedTopologies = stored.AllowedTopologies
		d.storeClass(result, r, Repeated)
		return
	}
	translated, plan := rules.PlanClass(written, d.Facts, rules.ClassOptions{Driver: stored.Provisioner, TopologyOnly: true})
	d.adopt(plan)
	if slices.ContainsFunc(plan.Notices, func(n rules.Notice) bool { return n.Refused }) {
		if sent.Provisioner == stored.Provisioner {
			d.storeClass(result, r, Repeated)
		}
		return
	}
	result.AllowedTopologies = translated.AllowedTopologies
	d.storeClass(result, newClassRecord(written, result), Tailored)
}

// writtenTopology tells the manifest's topology from ours, left by a merge.
func (d *decider) writtenTopology(r *classRecord, written *storagev1.StorageClass) []corev1.TopologySelectorTerm {
	sent := written.AllowedTopologies
	inManifest, manifestIsKnown := d.manifestTopology()
	if len(sent) == 0 || !equal(sent, d.Stored.Class.AllowedTopologies) || inManifest {
		return sent
	}
	_, hasZones := firstKey(written.Parameters, r.isZone)
	_, hadZones := firstKey(r.Parameters, r.isZone)
	switch {
	case hasZones:
		return nil
	case !hadZones || manifestIsKnown:
		return r.AllowedTopologies
	}
	if d.carried {
		d.notice(rules.Advice, "the manifest no longer names zones, and may or may not have allowedTopologies, so the stored ones stay; remove them with kubectl edit if unwanted")
	}
	return sent
}

// manifestTopology reports whether the request shows its manifest, and whether that has allowedTopologies.
func (d *decider) manifestTopology() (has, known bool) {
	if has, known = sender.AppliedTopology(d.Object.Meta); known {
		return has, true
	}
	manifest := d.newlyApplied()
	return manifest != nil && len(manifest.Class.AllowedTopologies) > 0, manifest != nil
}

func (d *decider) storeClass(class *storagev1.StorageClass, r *record, outcome Outcome) {
	class = class.DeepCopy()
	d.decision.Outcome, d.decision.Object, d.decision.InForce = outcome, FromClass(class), r.inForce()
	if d.OmitRecord {
		r = nil
	}
	setRecord(&class.ObjectMeta, r.String())
}
