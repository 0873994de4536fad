package tailor

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// indexedPod finds the fields that a record names.
type indexedPod struct {
	*corev1.PodSpec
	strings    map[rules.Field]*string
	containers map[string]*corev1.Container
}

func index(pod *corev1.PodSpec) *indexedPod {
	p := &indexedPod{PodSpec: pod, strings: map[rules.Field]*string{}, containers: map[string]*corev1.Container{}}
	for field, value := range rules.Strings(pod) {
		p.strings[field] = value
	}
	for c := range rules.Containers(pod) {
		if p.containers[c.Name] == nil {
			p.containers[c.Name] = c
		}
	}
	for _, volume := range pod.Volumes {
		if volume.HostPath != nil && volume.HostPath.Type != nil {
			p.strings[rules.Field{Kind: rules.HostPathType, Name: volume.Name}] = (*string)(volume.HostPath.Type)
		}
	}
	return p
}

// mount returns the position of a container's mount, or -1.
func (p *indexedPod) mount(container, mountPath string) int {
	c := p.containers[container]
	if c == nil {
		return -1
	}
	return slices.IndexFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == mountPath })
}

func (p *indexedPod) hasMount(container, mountPath string) bool {
	return p.mount(container, mountPath) >= 0
}

// locateContainer returns the first container of a name, with its list's name and its position there.
func locateContainer(pod *corev1.PodSpec, name string) (c *corev1.Container, list string, position int) {
	for c := range rules.Containers(pod) {
		switch {
		case c.Name != name:
			position++
		case position < len(pod.InitContainers):
			return c, "initContainers", position
		default:
			return c, "containers", position - len(pod.InitContainers)
		}
	}
	return nil, "containers", -1
}

// lostVolumes names the volumes of an earlier pod that a later one lacks.
func lostVolumes(earlier, later *corev1.PodSpec) map[string]bool {
	lost := map[string]bool{}
	for _, volume := range earlier.Volumes {
		lost[volume.Name] = true
	}
	for _, volume := range later.Volumes {
		delete(lost, volume.Name)
	}
	return lost
}

func (p *indexedPod) toleration(t corev1.Toleration) int {
	return slices.IndexFunc(p.Tolerations, func(other corev1.Toleration) bool { return equal(t, other) })
}

func requiredTerms(pod *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil ||
		pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return nil
	}
	return pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
}

// setRequiredTerms leaves no empty affinity behind where there are no terms.
func setRequiredTerms(pod *corev1.PodSpec, terms []corev1.NodeSelectorTerm) {
	if pod.Affinity == nil {
		pod.Affinity = &corev1.Affinity{}
	}
	if pod.Affinity.NodeAffinity == nil {
		pod.Affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	node := pod.Affinity.NodeAffinity
	node.RequiredDuringSchedulingIgnoredDuringExecution = (&corev1.NodeSelector{NodeSelectorTerms: terms}).DeepCopy()
	if len(terms) > 0 {
		return
	}
	node.RequiredDuringSchedulingIgnoredDuringExecution = nil
	if len(node.PreferredDuringSchedulingIgnoredDuringExecution) == 0 {
		pod.Affinity.NodeAffinity = nil
	}
	if *pod.Affinity == (corev1.Affinity{}) {
		pod.Affinity = nil
	}
}
