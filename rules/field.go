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
	Image          FieldKind = "image"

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
	switch row := f.Kind.row(); {
	case row.inVolume != nil:
		return strings.Replace(row.path, "[name]", "["+plain(f.Name)+"]", 1)
	case row.words != nil:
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
