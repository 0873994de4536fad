package tailor

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// A witness says what a request shows of the author's manifest, where the
// values alone cannot: a tailored value looks the same whether it was left
// over or written, and a dropped field the same as one that was not sent.
//
// The API server may call again with our own answer, so a witness must never
// take that answer for a sign.
type witness interface {
	// wrote reports whether the manifest itself holds a value that looks like ours.
	wrote(field rules.Field, value string) bool
	// dropped reports whether the manifest has lost a mount or a selector entry.
	dropped(field rules.Field) (dropped, certain bool)
}

// silence is the witness of a request that shows nothing: the record stands.
type silence struct{}

func (silence) wrote(rules.Field, string) bool   { return false }
func (silence) dropped(rules.Field) (bool, bool) { return false, false }

// witnessFor picks the best evidence on a pod's difference from the stored one.
func (d *decider) witnessFor(pod *indexedPod) witness {
	if now := d.newlyApplied(); now != nil {
		w := appliedManifest{now: index(&now.Template.Spec), before: index(&corev1.PodSpec{}), record: d.stored}
		if before := d.Stored.lastApplied(); before != nil {
			w.before = index(&before.Template.Spec)
		}
		return w
	}
	signs := d.stored.signsIn(pod, &d.Stored.Template.Spec)
	w := d.findSender(pod, signs)
	if key := d.Object.releasesPaths(); key != "" && d.Stored.releasesPaths() == "" &&
		(!d.Object.HasRecord() && !signs.twins || d.helmKept(key, pod, signs)) {
		return farewell{w, pod, d.stored}
	}
	return w
}

// lastApplied returns the manifest that kubectl keeps on an object, if any.
func (o *Object) lastApplied() *Object {
	manifest, err := Decode(o.Kind, []byte(o.Meta.Annotations[corev1.LastAppliedConfigAnnotation]))
	if err != nil {
		return nil
	}
	return manifest
}

// newlyApplied returns the manifest that this request applies, where it says so.
func (d *decider) newlyApplied() *Object {
	if d.Object.Meta.Annotations[corev1.LastAppliedConfigAnnotation] == d.Stored.Meta.Annotations[corev1.LastAppliedConfigAnnotation] {
		return nil
	}
	// A manifest with a record is an export of our work, not the author's text.
	if manifest := d.Object.lastApplied(); !manifest.HasRecord() {
		return manifest
	}
	return nil
}

// appliedManifest is the witness of a request that carries its whole manifest.
type appliedManifest struct {
	before, now *indexedPod
	record      *record
}

func (w appliedManifest) wrote(field rules.Field, value string) bool {
	switch field.Kind {
	case rules.VolumeMount:
		return w.now.hasMount(field.Container, field.Name)
	case rules.NodeAffinity:
		return equal(requiredTerms(w.now.PodSpec), w.record.TailoredTerms)
	case rules.Tolerations:
		return slices.ContainsFunc(w.record.Tolerations, func(t corev1.Toleration) bool {
			return t.Key == field.Name && w.now.toleration(t) >= 0
		})
	default:
		written := w.now.strings[field]
		return written != nil && *written == value
	}
}

func (w appliedManifest) dropped(field rules.Field) (dropped, certain bool) {
	if field.Kind == rules.VolumeMount {
		return w.before.hasMount(field.Container, field.Name) && !w.now.hasMount(field.Container, field.Name), true
	}
	_, had := w.before.NodeSelector[field.Name]
	_, has := w.now.NodeSelector[field.Name]
	return had && !has, true
}

// farewell is the witness of a whole manifest that turns kubelet-root off. Real
// paths in it are the author's, who has put the fix into the driver's own values;
// restoring the stock ones would break the driver.
type farewell struct {
	witness
	pod    *indexedPod
	record *record
}

func (w farewell) wrote(field rules.Field, value string) bool {
	switch field.Kind {
	case rules.NodeAffinity, rules.Tolerations:
		return w.witness.wrote(field, value)
	case rules.VolumeMount:
		stock, _ := w.record.revert(pathChange{}, field.Name)
		return !w.pod.hasMount(field.Container, stock)
	default:
		return true
	}
}
