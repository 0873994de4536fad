package rules

import (
	"fmt"
	"iter"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// FieldKind says which field of a pod template or StorageClass is meant.
type FieldKind string

// The fields that rules change. Records store these values.
const (
	HostPath       FieldKind = "hostPath"
	HostPathType   FieldKind = "hostPathType"
	VolumeMount    FieldKind = "volumeMounts"
	Command        FieldKind = "command"
	Args           FieldKind = "args"
	Env            FieldKind = "env"
	WorkingDir     FieldKind = "workingDir"
	LivenessProbe  FieldKind = "livenessProbe"
	ReadinessProbe FieldKind = "readinessProbe"
	StartupProbe   FieldKind = "startupProbe"
	PostStart      FieldKind = "postStart"
	PreStop        FieldKind = "preStop"

	NodeSelector FieldKind = "nodeSelector"
	NodeAffinity FieldKind = "nodeAffinity"
	Tolerations  FieldKind = "tolerations"

	ClassProvisioner FieldKind = "provisioner"
	ClassParameters  FieldKind = "parameters"
	ClassTopologies  FieldKind = "allowedTopologies"
)

// Field locates a value by names rather than positions, so that it stays valid
// when volumes, containers or variables are reordered.
type Field struct {
	Kind FieldKind
	// Container is set for a container's or init container's fields.
	Container string
	// Name is the volume's or variable's name, the map's key, or the mount's
	// path as its author wrote it.
	Name string
	// Index is the position in a command line. For a variable it counts the
	// earlier ones of the same name.
	Index int
}

// String renders the field as a path, such as containers[plugin].args[2].
func (f Field) String() string {
	var prefix string
	if f.Container != "" {
		prefix = "containers[" + plain(f.Container) + "]."
	}
	switch f.Kind {
	case HostPath:
		return "volumes[" + plain(f.Name) + "].hostPath.path"
	case HostPathType:
		return "volumes[" + plain(f.Name) + "].hostPath.type"
	case Command, Args, LivenessProbe, ReadinessProbe, StartupProbe, PostStart, PreStop:
		return fmt.Sprintf("%s%s[%d]", prefix, f.Kind, f.Index)
	}
	if f.Name == "" {
		return prefix + string(f.Kind)
	}
	return prefix + string(f.Kind) + "[" + plain(f.Name) + "]"
}

// plain quotes a name only where it needs it. Mutation comes before
// validation, so names may hold anything.
func plain(name string) string {
	if len(name) > 100 || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return quote(name)
	}
	return name
}

// Strings yields every string of a pod that may hold a kubelet path, except
// mount paths: hostPaths, command lines, variables and working directories.
func Strings(pod *corev1.PodSpec) iter.Seq2[Field, *string] {
	return func(yield func(Field, *string) bool) {
		for _, volume := range pod.Volumes {
			if volume.HostPath != nil && !yield(Field{Kind: HostPath, Name: volume.Name}, &volume.HostPath.Path) {
				return
			}
		}
		for container := range Containers(pod) {
			for _, t := range textsOf(container) {
				if !yield(t.field, t.value) {
					return
				}
			}
		}
	}
}

// Containers yields a pod's init containers and then its containers.
func Containers(pod *corev1.PodSpec) iter.Seq[*corev1.Container] {
	return func(yield func(*corev1.Container) bool) {
		for _, list := range [][]corev1.Container{pod.InitContainers, pod.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// text is one of a container's strings.
type text struct {
	field Field
	value *string
	// script is set where a shell will interpret the value.
	script bool
}

func textsOf(c *corev1.Container) []text {
	texts := make([]text, 0, len(c.Command)+len(c.Args)+len(c.Env)+1)
	addWords := func(kind FieldKind, words []string) {
		for i := range words {
			texts = append(texts, text{field: Field{Kind: kind, Container: c.Name, Index: i}, value: &words[i]})
		}
	}
	addExec := func(kind FieldKind, action *corev1.ExecAction) {
		if action != nil {
			start := len(texts)
			addWords(kind, action.Command)
			markScripts(texts[start:])
		}
	}
	addProbe := func(kind FieldKind, probe *corev1.Probe) {
		if probe != nil {
			addExec(kind, probe.Exec)
		}
	}

	addWords(Command, c.Command)
	addWords(Args, c.Args)
	markScripts(texts)
	seen := make(map[string]int, len(c.Env))
	for i := range c.Env {
		name := c.Env[i].Name
		texts = append(texts, text{field: Field{Kind: Env, Container: c.Name, Name: name, Index: seen[name]}, value: &c.Env[i].Value})
		seen[name]++
	}
	texts = append(texts, text{field: Field{Kind: WorkingDir, Container: c.Name}, value: &c.WorkingDir})
	addProbe(LivenessProbe, c.LivenessProbe)
	addProbe(ReadinessProbe, c.ReadinessProbe)
	addProbe(StartupProbe, c.StartupProbe)
	if c.Lifecycle != nil && c.Lifecycle.PostStart != nil {
		addExec(PostStart, c.Lifecycle.PostStart.Exec)
	}
	if c.Lifecycle != nil && c.Lifecycle.PreStop != nil {
		addExec(PreStop, c.Lifecycle.PreStop.Exec)
	}
	return texts
}
