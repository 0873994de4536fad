package tailor

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/rules"
)

// recovery takes a record's changes back out of a pod. A request is rarely the
// author's manifest or the stored object, but a merge of the two, so each
// change is judged alone: still ours, overwritten, or left without its cause.
type recovery struct {
	*record
	pod     *indexedPod
	witness witness
	// stored is the pod that the record was stored with, where it is at hand.
	stored *corev1.PodSpec
	// patched, which may be nil, reports whether another writer has set a field of one of our mounts.
	patched func(ours, stock rules.Field, name string) bool
	// carried is set where the pod came with this very record.
	carried bool
	// lostVolumes names the stored object's volumes that the pod no longer has.
	lostVolumes map[string]bool
	removals    []removal
	notices     []rules.Notice
}

// run edits the pod in place into what its author wrote.
func (r *recovery) run() {
	r.strings()
	for _, c := range r.Paths {
		if r.pod.containers[c.Container] == nil && (c.Field == rules.VolumeMount || c.Added) {
			c.Container = r.renamedContainer(c)
		}
		switch {
		case r.pod.containers[c.Container] == nil:
		case c.Field == rules.VolumeMount:
			r.mount(c)
		case c.Added:
			r.variable(c)
		}
	}
	r.role()
	r.tolerations()
}

// written returns the author's version of a pod that holds just this record's changes.
func (r *record) written(tailored *corev1.PodSpec) *corev1.PodSpec {
	pod := index(tailored.DeepCopy())
	(&recovery{record: r, pod: pod, witness: silence{}, carried: true}).run()
	return pod.PodSpec
}

func (r *recovery) strings() {
	r.shortenedVolumes()
	for field, ordinals := range r.movedRoots(r.pod.PodSpec, r.stored) {
		if value := r.pod.strings[field]; !r.witness.wrote(field, *value) {
			slices.Sort(ordinals)
			*value, _ = r.splice(*value, ordinals, r.Root, rules.StockRoot)
		}
	}
}

// shortenedVolumes reverts the values that were replaced whole, even in a volume that has been renamed.
func (r *recovery) shortenedVolumes() {
	renamed := map[string]string{}
	for _, c := range r.Paths {
		if c.To == "" {
			continue
		}
		if c.Field == rules.HostPath && r.pod.strings[c.field()] == nil {
			if i := slices.IndexFunc(r.pod.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil && v.HostPath.Path == c.To }); i >= 0 {
				renamed[c.Name] = r.pod.Volumes[i].Name
			}
		}
		c.Name = cmp.Or(renamed[c.Name], c.Name)
		if value := r.pod.strings[c.field()]; value != nil && !r.witness.wrote(c.field(), *value) {
			*value, _ = r.revert(c, *value)
		}
	}
}

// renamedContainer returns the new name of the container that a change was made in.
func (r *recovery) renamedContainer(c pathChange) string {
	moved, _ := r.apply(c, c.Name)
	for container := range rules.Containers(r.pod.PodSpec) {
		if !r.pod.hasMount(container.Name, moved) && !slices.Contains(container.Env, corev1.EnvVar{Name: c.Name, Value: r.Root}) {
			continue
		}
		if r.stored == nil {
			return container.Name
		}
		if known, _, _ := locateContainer(r.stored, container.Name); known == nil {
			return container.Name
		}
	}
	return c.Container
}

// mount deals with mountPath being a merge key: a merge brings the stock mount
// back beside ours, and cannot delete ours when the author drops it.
func (r *recovery) mount(c pathChange) {
	moved, _ := r.apply(c, c.Name)
	i := r.pod.mount(c.Container, moved)
	ours := rules.Field{Kind: rules.VolumeMount, Container: c.Container, Name: moved}
	if i < 0 || r.witness.wrote(ours, moved) {
		return
	}
	container := r.pod.containers[c.Container]
	mount := container.VolumeMounts[i]
	stock := r.pod.mount(c.Container, c.Name)
	if stock >= 0 && r.patched != nil {
		keepPatched(&container.VolumeMounts[stock], mount, func(name string) bool { return r.patched(ours, c.field(), name) })
	}
	drop := stock >= 0 || r.lostVolumes[mount.Name]
	if !drop {
		var certain bool
		if drop, certain = r.witness.dropped(c.field()); drop && !certain && lastSharedMount(container, i) {
			drop = false
			r.notices = append(r.notices, rules.Notice{Rule: rules.KubeletRoot, Field: c.field(), Cause: rules.Advice, Reason: fmt.Sprintf(
				"the manifest either dropped this mount or now writes it as the real path. It stays, since volumes would be empty without it; to drop it, drop volume %.63q too", mount.Name)})
		}
	}
	if drop {
		container.VolumeMounts = slices.Delete(container.VolumeMounts, i, i+1)
		r.removals = append(r.removals, removal{rules.VolumeMount, c.Container, i})
	} else {
		container.VolumeMounts[i].MountPath = c.Name
	}
}

// keepPatched gives the author's mount what others have set on ours, as a merge would have.
func keepPatched(stock *corev1.VolumeMount, ours corev1.VolumeMount, patched func(name string) bool) {
	fill(&stock.ReadOnly, ours.ReadOnly, "readOnly", patched)
	fill(&stock.RecursiveReadOnly, ours.RecursiveReadOnly, "recursiveReadOnly", patched)
	fill(&stock.SubPath, ours.SubPath, "subPath", patched)
	fill(&stock.SubPathExpr, ours.SubPathExpr, "subPathExpr", patched)
	fill(&stock.MountPropagation, ours.MountPropagation, "mountPropagation", patched)
}

func fill[T comparable](field *T, value T, name string, patched func(name string) bool) {
	var unset T
	if *field == unset && value != unset && patched(name) {
		*field = value
	}
}

// lastSharedMount reports whether a mount is all that lets the driver's own mounts reach the node.
func lastSharedMount(c *corev1.Container, i int) bool {
	for j, other := range c.VolumeMounts {
		if j != i && other.Name == c.VolumeMounts[i].Name {
			return false
		}
	}
	return ptr.Deref(c.VolumeMounts[i].MountPropagation, "") == corev1.MountPropagationBidirectional
}

func (r *recovery) variable(c pathChange) {
	container := r.pod.containers[c.Container]
	i := slices.Index(container.Env, corev1.EnvVar{Name: c.Name, Value: r.Root})
	if i >= 0 && !r.witness.wrote(c.field(), r.Root) {
		container.Env = slices.Delete(container.Env, i, i+1)
		r.removals = append(r.removals, removal{rules.Env, c.Container, i})
	}
}

func (r *recovery) role() {
	if len(r.TailoredTerms) == 0 {
		return
	}
	terms := requiredTerms(r.pod.PodSpec)
	ours := equal(terms, r.TailoredTerms) && !r.witness.wrote(rules.Field{Kind: rules.NodeAffinity}, "")
	if ours {
		setRequiredTerms(r.pod.PodSpec, r.Terms)
	}
	// Patched terms leave the role standing. Only removing them all lets it go.
	if !ours && (!r.carried || len(terms) == 0) {
		return
	}
	var guessed bool
	for key, value := range r.Selector {
		if _, present := r.pod.NodeSelector[key]; present {
			continue
		}
		dropped, certain := r.witness.dropped(rules.Field{Kind: rules.NodeSelector, Name: key})
		if guessed = guessed || dropped && ours && !certain; !dropped {
			if r.pod.NodeSelector == nil {
				r.pod.NodeSelector = map[string]string{}
			}
			r.pod.NodeSelector[key] = value
		}
	}
	if guessed {
		r.notices = append(r.notices, rules.Notice{Rule: rules.RoleSelector, Field: rules.Field{Kind: rules.NodeAffinity}, Cause: rules.Advice,
			Reason: "the manifest has dropped a role selector, so its affinity goes too; if the manifest now has that affinity itself, apply it once more"})
	}
}

func (r *recovery) tolerations() {
	for _, t := range r.Tolerations {
		if i := r.pod.toleration(t); i >= 0 && !r.witness.wrote(rules.Field{Kind: rules.Tolerations, Name: t.Key}, "") {
			r.pod.Tolerations = slices.Delete(r.pod.Tolerations, i, i+1)
			r.removals = append(r.removals, removal{kind: rules.Tolerations, index: i})
		}
	}
}
