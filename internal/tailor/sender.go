package tailor

import (
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/csi-tailor/csi-tailor/rules"
)

// signs is how a request differs from our own work.
type signs struct {
	// returned are the fields that hold the author's form again.
	returned []rules.Field
	// kept are the moved strings that still hold ours.
	kept []rules.Field
	// unpaired are our mounts that came without their stock twins.
	unpaired []rules.Field
	// twins is set where a mount came in both forms, which only a merge causes.
	twins bool
	// replaced is set where a stock mount came without ours, which a merge never causes.
	replaced bool
}

func (r *record) signsIn(pod *indexedPod, stored *corev1.PodSpec) signs {
	var s signs
	for _, c := range r.Paths {
		if c.Field == rules.VolumeMount {
			s.addMount(r, c, pod)
		} else if value := pod.strings[c.field()]; value != nil && !c.Added && c.Field != rules.HostPathType {
			if _, ours := r.revert(c, *value); ours {
				s.kept = append(s.kept, c.field())
			} else {
				s.returned = append(s.returned, c.field())
			}
		}
	}
	for key := range pod.NodeSelector {
		if _, isStored := stored.NodeSelector[key]; !isStored && rules.IsRoleKey(key) {
			s.returned = append(s.returned, rules.Field{Kind: rules.NodeSelector})
		}
	}
	if len(r.TailoredTerms) > 0 && !equal(requiredTerms(pod.PodSpec), r.TailoredTerms) {
		s.returned = append(s.returned, rules.Field{Kind: rules.NodeAffinity})
	}
	if slices.ContainsFunc(r.Tolerations, func(t corev1.Toleration) bool { return pod.toleration(t) < 0 }) {
		s.returned = append(s.returned, rules.Field{Kind: rules.Tolerations})
	}
	return s
}

func (s *signs) addMount(r *record, c pathChange, pod *indexedPod) {
	moved, _ := r.apply(c, c.Name)
	stock, ours := pod.hasMount(c.Container, c.Name), pod.hasMount(c.Container, moved)
	switch {
	case stock && !ours:
		s.replaced = true
	case !stock && ours:
		s.unpaired = append(s.unpaired, rules.Field{Kind: rules.VolumeMount, Container: c.Container, Name: moved})
	case stock && !c.Added:
		s.twins = true
	}
	if stock && !c.Added {
		s.returned = append(s.returned, c.field())
	}
}

// sender is the witness built on managedFields. The API server computes them
// before admission, so whoever owns a returned field sent this request, and
// what it owned before shows which fields are its to drop. Another writer's
// patch therefore never counts as the author's manifest.
type sender struct {
	// before and now are nil for an object without managedFields.
	before, now *fieldpath.Set
	// applies is set for server-side apply, where now is exactly the manifest.
	applies bool
	// whole is set where the sender merged in all of its manifest.
	whole   bool
	manager string
	pod     *corev1.PodSpec
}

func (d *decider) findSender(pod *indexedPod, s signs) witness {
	if len(s.returned)+len(s.unpaired) == 0 {
		return silence{}
	}
	w := &sender{pod: pod.PodSpec}
	if len(d.Object.Meta.ManagedFields) == 0 {
		// With no owners to go by, trust only what a stray patch would not write.
		if !slices.ContainsFunc(s.returned, func(f rules.Field) bool { return f.Kind != rules.Tolerations && f.Kind != rules.NodeAffinity }) {
			return silence{}
		}
	} else if !w.identify(d.Object, d.Stored, s) {
		return silence{}
	}
	// A writer that resets a few fields of the stored object returns them too.
	merged := !s.replaced && (s.twins || w.now != nil && isHelm(w.now))
	w.whole = w.applies || merged && !slices.ContainsFunc(s.kept, w.owned)
	return w
}

func (w *sender) identify(object, stored *Object, s signs) bool {
	for _, entry := range object.Meta.ManagedFields {
		w.applies = entry.Operation == metav1.ManagedFieldsOperationApply
		if entry.Subresource != "" || !w.applies && len(s.returned) == 0 {
			continue
		}
		w.manager, w.now = entry.Manager, fieldsOf(entry)
		// An applier that claims our mount has written the real root itself.
		if !slices.ContainsFunc(s.returned, w.owns) && (!w.applies || !slices.ContainsFunc(s.unpaired, w.owns)) {
			continue
		}
		// A manager that changes its way of writing, as Helm 4 does, keeps its name.
		w.before = &fieldpath.Set{}
		for _, earlier := range stored.Meta.ManagedFields {
			if earlier.Manager == entry.Manager && earlier.Subresource == "" {
				w.before = w.before.Union(fieldsOf(earlier))
			}
		}
		if len(s.returned) > 0 || slices.ContainsFunc(s.unpaired, func(f rules.Field) bool { return w.owns(f) && !w.owned(f) }) {
			return true
		}
	}
	return false
}

// isHelm knows Helm, under any manager's name, by its annotation. Helm 3 leaves
// no copy of its manifest and sends only differences, but always all of them.
func isHelm(fields *fieldpath.Set) bool {
	return fields.Has(fieldpath.MakePathOrDie("metadata", "annotations", "meta.helm.sh/release-name"))
}

// isRollback knows kubectl rollout undo, the one command that sends a template under these names.
func isRollback(w witness) bool {
	s, identified := w.(*sender)
	return identified && !s.applies && (s.manager == "kubectl" || s.manager == "kubectl-rollout")
}

// patchedMountFields returns a test for the fields that others have set on a moved mount.
func (d *decider) patchedMountFields(pod *corev1.PodSpec) func(ours, stock rules.Field, name string) bool {
	owners := sync.OnceValues(func() (patchers, authors *fieldpath.Set) {
		patchers, authors = &fieldpath.Set{}, &fieldpath.Set{}
		for _, entry := range d.Object.Meta.ManagedFields {
			// Whoever sent our record, as a restore from a backup does, sent the author's fields with it.
			if fields := fieldsOf(entry); !fields.Has(fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", RecordKey)) {
				patchers = patchers.Union(fields)
			}
		}
		for _, entry := range d.Stored.Meta.ManagedFields {
			authors = authors.Union(fieldsOf(entry))
		}
		return patchers, authors
	})
	return func(ours, stock rules.Field, name string) bool {
		patchers, authors := owners()
		leaf := fieldpath.PathElement{FieldName: &name}
		return patchers.Has(append(managedPath(pod, ours), leaf)) && !authors.Has(append(managedPath(pod, stock), leaf))
	}
}

// helmKept reports whether Helm has set a key and yet left moved paths in place.
func (d *decider) helmKept(key string, pod *indexedPod, s signs) bool {
	return slices.ContainsFunc(d.Object.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		fields := fieldsOf(entry)
		return isHelm(fields) && fields.Has(d.Object.pathOf(key)) &&
			slices.ContainsFunc(s.kept, func(f rules.Field) bool { return fields.Has(managedPath(pod.PodSpec, f)) })
	})
}

// pathOf returns the field in which the object sets one of our keys.
func (o *Object) pathOf(key string) fieldpath.Path {
	if metav1.HasAnnotation(*o.Meta, key) {
		return fieldpath.MakePathOrDie("metadata", "annotations", key)
	}
	if metav1.HasLabel(*o.Meta, key) {
		return fieldpath.MakePathOrDie("metadata", "labels", key)
	}
	return fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", key)
}

func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	set := &fieldpath.Set{}
	if entry.FieldsV1 == nil || set.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
		return &fieldpath.Set{}
	}
	return set
}

func (w *sender) owned(field rules.Field) bool {
	return w.before == nil || w.before.Has(managedPath(w.pod, field))
}

func (w *sender) owns(field rules.Field) bool {
	return w.now != nil && w.now.Has(managedPath(w.pod, field))
}

func (w *sender) wrote(field rules.Field, _ string) bool {
	// A merge sends these two lists whole, so nothing in them is left over.
	sentWhole := w.applies || w.whole && (field.Kind == rules.NodeAffinity || field.Kind == rules.Tolerations)
	return sentWhole && w.owns(field)
}

func (w *sender) dropped(field rules.Field) (dropped, certain bool) {
	// nodeSelector is applied whole, even where a patch had taken it over.
	replaced := field.Kind == rules.NodeSelector && w.applies && w.owns(field)
	return w.whole && w.owned(field) || replaced, w.applies
}

// managedPath spells a field as managedFields do.
func managedPath(pod *corev1.PodSpec, f rules.Field) fieldpath.Path {
	path := make(fieldpath.Path, 0, 10)
	step := func(names ...string) {
		for _, name := range names {
			path = append(path, fieldpath.PathElement{FieldName: &name})
		}
	}
	item := func(list, key, name string) {
		step(list)
		path = append(path, fieldpath.PathElement{Key: &value.FieldList{{Name: key, Value: value.NewValueInterface(name)}}})
	}
	step("spec", "template", "spec")
	if f.Container != "" {
		_, list, _ := locateContainer(pod, f.Container)
		item(list, "name", f.Container)
	}
	switch f.Kind {
	case rules.HostPath:
		item("volumes", "name", f.Name)
		step("hostPath", "path")
	case rules.HostPathType:
		item("volumes", "name", f.Name)
		step("hostPath", "type")
	case rules.VolumeMount:
		item("volumeMounts", "mountPath", f.Name)
	case rules.Env:
		item("env", "name", f.Name)
		step("value")
	case rules.LivenessProbe, rules.ReadinessProbe, rules.StartupProbe:
		step(string(f.Kind), "exec", "command")
	case rules.PostStart, rules.PreStop:
		step("lifecycle", string(f.Kind), "exec", "command")
	case rules.NodeAffinity:
		step("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
	default:
		step(string(f.Kind))
	}
	return path
}
