package tailor

import (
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
	var displaced []pathChange
	for _, c := range r.Paths {
		if c.Field == rules.VolumeMount || c.Added {
			continue
		}
		value := r.pod.strings[c.field()]
		if value != nil && r.witness.wrote(c.field(), *value) {
			continue
		}
		if !r.revertString(c, value) && c.Container != "" && c.Field != rules.Env {
			displaced = append(displaced, c)
		}
	}
	// A word inserted into the stored command line shifts those after it.
	for _, c := range displaced {
		if value := r.pod.strings[c.field()]; value != nil {
			if _, overwritten := r.apply(c, *value); overwritten {
				continue
			}
		}
		for c.Index = 0; r.pod.strings[c.field()] != nil; c.Index++ {
			value := r.pod.strings[c.field()]
			if !r.witness.wrote(c.field(), *value) && r.revertString(c, value) {
				break
			}
		}
	}
}

func (r *recovery) revertString(c pathChange, value *string) (reverted bool) {
	if value != nil {
		*value, reverted = r.revert(c, *value)
	}
	return reverted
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
	drop := r.pod.hasMount(c.Container, c.Name) || r.lostVolumes[mount.Name]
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
	for key, value := range r.Selector {
		if _, present := r.pod.NodeSelector[key]; present {
			continue
		}
		if dropped, _ := r.witness.dropped(rules.Field{Kind: rules.NodeSelector, Name: key}); !dropped {
			if r.pod.NodeSelector == nil {
				r.pod.NodeSelector = map[string]string{}
			}
			r.pod.NodeSelector[key] = value
		}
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
