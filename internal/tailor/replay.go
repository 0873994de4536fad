package tailor

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// replay repeats a decision on the author's pod without asking the rules,
// which a later version may have changed.
func (r *record) replay(written *corev1.PodSpec) *corev1.PodSpec {
	pod := index(written.DeepCopy())
	// Strings first: appending to a list would move the ones that the index points at.
	for _, c := range r.Paths {
		if value := pod.strings[c.field()]; value != nil && !c.Added {
			*value, _ = r.apply(c, *value)
		}
	}
	for _, c := range r.Paths {
		container := pod.containers[c.Container]
		switch {
		case container == nil:
		case c.Field == rules.Env && c.Added && pod.strings[c.field()] == nil:
			container.Env = append(container.Env, corev1.EnvVar{Name: c.Name, Value: r.Root})
		case c.Field == rules.VolumeMount:
			moved, _ := r.apply(c, c.Name)
			i := pod.mount(c.Container, c.Name)
			if i < 0 || pod.hasMount(c.Container, moved) {
				continue
			}
			if c.Added {
				container.VolumeMounts = append(container.VolumeMounts, *container.VolumeMounts[i].DeepCopy())
				i = len(container.VolumeMounts) - 1
			}
			container.VolumeMounts[i].MountPath = moved
		}
	}
	if len(r.TailoredTerms) > 0 {
		maps.DeleteFunc(pod.NodeSelector, func(key, _ string) bool {
			_, replaced := r.Selector[key]
			return replaced
		})
		if len(pod.NodeSelector) == 0 {
			pod.NodeSelector = nil
		}
		setRequiredTerms(pod.PodSpec, r.TailoredTerms)
	}
	pod.Tolerations = append(pod.Tolerations, r.Tolerations...)
	return pod.PodSpec
}

// inputs is the part of a pod that a decision rests on. Images, resources and
// the like are not in it, so changing them never moves a driver to another root.
type inputs struct {
	Strings     []fieldValue
	Mounts      []containerMount
	Selector    map[string]string
	Terms       []corev1.NodeSelectorTerm
	Tolerations []corev1.Toleration
}

type fieldValue struct {
	Field rules.Field
	Value string
}

// shiftsTo reports whether other inputs are the same but for positions on
// command lines, where an unrelated flag may have come or gone, and returns those.
func (in inputs) shiftsTo(other inputs) (positions map[rules.Field]int, same bool) {
	if len(in.Strings) != len(other.Strings) {
		return nil, false
	}
	positions = map[rules.Field]int{}
	in.Strings = slices.Clone(in.Strings)
	for i := range in.Strings {
		field := &in.Strings[i].Field
		positions[*field] = other.Strings[i].Field.Index
		field.Index = positions[*field]
	}
	return positions, equal(in, other)
}

// shifted returns the record, which may be nil, with new positions.
func (r *record) shifted(positions map[rules.Field]int) *record {
	if r == nil {
		return nil
	}
	copied := *r
	copied.Paths = slices.Clone(r.Paths)
	for i, c := range r.Paths {
		if position, known := positions[c.field()]; known {
			copied.Paths[i].Index = position
		}
	}
	return &copied
}

type containerMount struct {
	Container string
	Mount     corev1.VolumeMount
}

func (r *record) inputsOf(pod *corev1.PodSpec) inputs {
	in := inputs{Selector: pod.NodeSelector, Terms: requiredTerms(pod), Tolerations: pod.Tolerations}
	namesRoot := func(s string) bool {
		return strings.Contains(s, rules.StockRoot) || r.Root != "" && strings.Contains(s, r.Root)
	}
	kubeletVolumes := map[string]bool{}
	for field, value := range rules.Strings(pod) {
		if namesRoot(*value) {
			in.Strings = append(in.Strings, fieldValue{field, *value})
			kubeletVolumes[field.Name] = kubeletVolumes[field.Name] || field.Kind == rules.HostPath
		}
	}
	for c := range rules.Containers(pod) {
		for _, mount := range c.VolumeMounts {
			if kubeletVolumes[mount.Name] || namesRoot(mount.MountPath) {
				in.Mounts = append(in.Mounts, containerMount{c.Name, mount})
			}
		}
	}
	return in
}
