package sender

import (
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/csi-tailor/csi-tailor/internal/podspec"
	"github.com/csi-tailor/csi-tailor/rules"
)

// sentWhole are the lists that have no merge key, so that a merge leaves nothing over in them.
var sentWhole = []rules.FieldKind{rules.NodeAffinity, rules.Tolerations}

// manager is the evidence in managedFields. The API server computes them before
// admission, so whoever owns a returned field sent this request, and what it
// owned before shows which fields are its to drop. Another writer's patch
// therefore never counts as the author's manifest.
type manager struct {
	name string
	// before and now are nil for an object without managedFields.
	before func() *fieldpath.Set
	now    *fieldpath.Set
	// applies is set for server-side apply, where now is exactly the manifest.
	applies bool
	// sentManifest is set where it merged in all of its manifest.
	sentManifest bool
	sent         *podspec.Index
}

func (r Request) fieldManager() Evidence {
	m := &manager{sent: r.Pod}
	// With no owners to go by, trust only what a stray patch would not write.
	untracked := len(r.Meta.ManagedFields) == 0 && slices.ContainsFunc(r.Returned, func(f rules.Field) bool { return !slices.Contains(sentWhole, f.Kind) })
	if len(r.Returned)+len(r.OnlyMovedMounts) == 0 || !untracked && !m.identify(r) {
		return None{}
	}
	// A writer that resets a few fields of the stored object returns them too.
	merged := !r.OnlyStockMount && (r.BothMounts || m.now != nil && isHelm(m.now))
	m.sentManifest = m.applies || merged && !slices.ContainsFunc(r.Kept, m.ownedBefore)
	return m
}

func (m *manager) identify(r Request) bool {
	for _, entry := range r.Meta.ManagedFields {
		m.applies = entry.Operation == metav1.ManagedFieldsOperationApply
		if entry.Subresource != "" || !m.applies && len(r.Returned) == 0 {
			continue
		}
		m.name, m.now = entry.Manager, fieldsOf(entry)
		// An applier that claims our mount has written the real root itself.
		if !slices.ContainsFunc(r.Returned, m.ownsNow) && (!m.applies || !slices.ContainsFunc(r.OnlyMovedMounts, m.ownsNow)) {
			continue
		}
		// A manager that changes its way of writing, as Helm 4 does, keeps its name.
		m.before = sync.OnceValue(func() *fieldpath.Set {
			return union(r.StoredMeta, func(earlier metav1.ManagedFieldsEntry) bool {
				return earlier.Manager == m.name && earlier.Subresource == ""
			})
		})
		if len(r.Returned) > 0 || slices.ContainsFunc(r.OnlyMovedMounts, func(f rules.Field) bool { return m.ownsNow(f) && !m.ownedBefore(f) }) {
			return true
		}
	}
	return false
}

func (m *manager) ownedBefore(field rules.Field) bool {
	return m.before == nil || m.before().Has(podspec.ManagedPath(m.sent.PodSpec, field))
}

func (m *manager) ownsNow(field rules.Field) bool {
	return m.now != nil && m.now.Has(podspec.ManagedPath(m.sent.PodSpec, field))
}

func (m *manager) Wrote(field rules.Field, _ string) bool {
	return (m.applies || m.sentManifest && slices.Contains(sentWhole, field.Kind)) && m.ownsNow(field)
}

func (m *manager) Dropped(field rules.Field) (dropped, certain bool) {
	// nodeSelector is applied whole, even where a patch had taken it over.
	replaced := field.Kind == rules.NodeSelector && m.applies && m.ownsNow(field)
	return m.sentManifest && m.ownedBefore(field) || replaced, m.applies
}

// IsRollback knows kubectl rollout undo, the one command that sends a template under these names.
func IsRollback(e Evidence) bool {
	m, identified := e.(*manager)
	return identified && !m.applies && (m.name == "kubectl" || m.name == "kubectl-rollout")
}

// isHelm knows Helm, under any manager's name, by its annotation. Helm 3 leaves
// no copy of its manifest and sends only differences, but always all of them.
func isHelm(fields *fieldpath.Set) bool {
	return fields.Has(fieldpath.MakePathOrDie("metadata", "annotations", "meta.helm.sh/release-name"))
}

func (r Request) helmOptsOutWithRealPaths() bool {
	return slices.ContainsFunc(r.Meta.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		m := &manager{now: fieldsOf(entry), sent: r.Pod}
		return isHelm(m.now) && m.now.Has(r.OptOut) && slices.ContainsFunc(r.Kept, m.ownsNow)
	})
}

// PatchedMountFields returns a test for the fields that writers other than the author have set on a moved mount.
func (r Request) PatchedMountFields() func(moved, stock rules.Field, name string) bool {
	owners := sync.OnceValues(func() (patchers, authors *fieldpath.Set) {
		// Whoever sent our record, as a restore from a backup does, sent the author's fields with it.
		record := fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", rules.RecordKey)
		return union(r.Meta, func(entry metav1.ManagedFieldsEntry) bool { return !fieldsOf(entry).Has(record) }),
			union(r.StoredMeta, func(metav1.ManagedFieldsEntry) bool { return true })
	})
	return func(moved, stock rules.Field, name string) bool {
		patchers, authors := owners()
		leaf := fieldpath.PathElement{FieldName: &name}
		return patchers.Has(append(podspec.ManagedPath(r.Pod.PodSpec, moved), leaf)) && !authors.Has(append(podspec.ManagedPath(r.Pod.PodSpec, stock), leaf))
	}
}

// AppliedTopology reports whether a class's provisioner came by server-side apply, and allowedTopologies with it.
func AppliedTopology(class *metav1.ObjectMeta) (withTopology, applied bool) {
	fields := union(class, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Operation == metav1.ManagedFieldsOperationApply && fieldsOf(entry).Has(fieldpath.MakePathOrDie(string(rules.ClassProvisioner)))
	})
	return fields.Has(fieldpath.MakePathOrDie(string(rules.ClassTopologies))), !fields.Empty()
}

func union(meta *metav1.ObjectMeta, chosen func(metav1.ManagedFieldsEntry) bool) *fieldpath.Set {
	set := &fieldpath.Set{}
	for _, entry := range meta.ManagedFields {
		if chosen(entry) {
			set = set.Union(fieldsOf(entry))
		}
	}
	return set
}

func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	set := &fieldpath.Set{}
	if entry.FieldsV1 == nil || set.FromJSON(entry.FieldsV1.GetRawReader()) != nil {
		return &fieldpath.Set{}
	}
	return set
}
