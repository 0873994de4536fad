package rules

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// fieldKind says how to find, read and write one kind of a pod's fields.
type fieldKind struct {
	kind FieldKind
	// path leads to the field from its container, or else from the pod's spec.
	// In brackets stands the key by which Field.Name picks a list's item.
	path string
	// holdsPaths is set where the text may name the kubelet's directory.
	holdsPaths bool

	// At most one of these finds the texts. With none, the field is no text.
	inVolume    func(*corev1.Volume) *string
	inContainer func(*corev1.Container) *string
	words       func(*corev1.Container) []string
	variables   func(*corev1.Container) []corev1.EnvVar
}

var fieldKinds = []fieldKind{
	{kind: HostPath, path: "volumes[name].hostPath.path", holdsPaths: true, inVolume: func(v *corev1.Volume) *string { return &v.HostPath.Path }},
	{kind: HostPathType, path: "volumes[name].hostPath.type", inVolume: func(v *corev1.Volume) *string { return (*string)(v.HostPath.Type) }},
	{kind: Command, path: "command", holdsPaths: true, words: func(c *corev1.Container) []string { return c.Command }},
	{kind: Args, path: "args", holdsPaths: true, words: func(c *corev1.Container) []string { return c.Args }},
	{kind: Env, path: "env[name].value", holdsPaths: true, variables: func(c *corev1.Container) []corev1.EnvVar { return c.Env }},
	{kind: WorkingDir, path: "workingDir", holdsPaths: true, inContainer: func(c *corev1.Container) *string { return &c.WorkingDir }},
	probeKind(LivenessProbe, func(c *corev1.Container) *corev1.Probe { return c.LivenessProbe }),
	probeKind(ReadinessProbe, func(c *corev1.Container) *corev1.Probe { return c.ReadinessProbe }),
	probeKind(StartupProbe, func(c *corev1.Container) *corev1.Probe { return c.StartupProbe }),
	hookKind(PostStart, func(l *corev1.Lifecycle) *corev1.LifecycleHandler { return l.PostStart }),
	hookKind(PreStop, func(l *corev1.Lifecycle) *corev1.LifecycleHandler { return l.PreStop }),
	{kind: Image, path: "image", inContainer: func(c *corev1.Container) *string { return &c.Image }},
	{kind: VolumeMount, path: "volumeMounts[mountPath]"},
	{kind: NodeSelector, path: "nodeSelector"},
	{kind: NodeAffinity, path: "affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution"},
	{kind: Tolerations, path: "tolerations"},
}

func probeKind(kind FieldKind, find func(*corev1.Container) *corev1.Probe) fieldKind {
	return fieldKind{kind: kind, path: string(kind) + ".exec.command", holdsPaths: true, words: func(c *corev1.Container) []string {
		if probe := find(c); probe != nil && probe.Exec != nil {
			return probe.Exec.Command
		}
		return nil
	}}
}

func hookKind(kind FieldKind, find func(*corev1.Lifecycle) *corev1.LifecycleHandler) fieldKind {
	return fieldKind{kind: kind, path: "lifecycle." + string(kind) + ".exec.command", holdsPaths: true, words: func(c *corev1.Container) []string {
		if c.Lifecycle != nil && find(c.Lifecycle) != nil && find(c.Lifecycle).Exec != nil {
			return find(c.Lifecycle).Exec.Command
		}
		return nil
	}}
}

func (k FieldKind) row() fieldKind {
	if i := slices.IndexFunc(fieldKinds, func(row fieldKind) bool { return row.kind == k }); i >= 0 {
		return fieldKinds[i]
	}
	return fieldKind{}
}

// Path leads to a pod's field from its container, or else from the pod's spec, as in
// env[name].value. The key in brackets picks a list's item. Other kinds have no path.
func (k FieldKind) Path() string { return k.row().path }

// Texts yields every string of a pod that a rule may change, except mount paths.
func Texts(pod *corev1.PodSpec) iter.Seq2[Field, *string] { return podTexts(pod, false) }

// Strings yields every string of a pod that may hold a kubelet path, except
// mount paths: hostPaths, command lines, variables and working directories.
func Strings(pod *corev1.PodSpec) iter.Seq2[Field, *string] { return podTexts(pod, true) }

func podTexts(pod *corev1.PodSpec, onlyPaths bool) iter.Seq2[Field, *string] {
	return func(yield func(Field, *string) bool) {
		for i := range fieldKinds {
			row := &fieldKinds[i]
			if row.inVolume == nil || onlyPaths && !row.holdsPaths {
				continue
			}
			for j := range pod.Volumes {
				if v := &pod.Volumes[j]; v.HostPath != nil && row.inVolume(v) != nil && !yield(Field{Kind: row.kind, Name: v.Name}, row.inVolume(v)) {
					return
				}
			}
		}
		for c := range Containers(pod) {
			for _, t := range containerTexts(c, onlyPaths) {
				if !yield(t.field, t.value) {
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

// textsOf returns a container's strings that may hold a kubelet path.
func textsOf(c *corev1.Container) []text { return containerTexts(c, true) }

func containerTexts(c *corev1.Container, onlyPaths bool) []text {
	texts := make([]text, 0, len(c.Command)+len(c.Args)+len(c.Env)+2)
	var lineStart int
	for i := range fieldKinds {
		row := &fieldKinds[i]
		field := Field{Kind: row.kind, Container: c.Name}
		switch {
		case onlyPaths && !row.holdsPaths:
		case row.inContainer != nil:
			texts = append(texts, text{field: field, value: row.inContainer(c)})
		case row.words != nil:
			// args go on where command ends.
			if row.kind != Args {
				lineStart = len(texts)
			}
			words := row.words(c)
			for field.Index = range words {
				texts = append(texts, text{field: field, value: &words[field.Index]})
			}
			markScripts(texts[lineStart:])
		case row.variables != nil:
			variables := row.variables(c)
			seen := make(map[string]int, len(variables))
			for j := range variables {
				field.Name, field.Index = variables[j].Name, seen[variables[j].Name]
				texts = append(texts, text{field: field, value: &variables[j].Value})
				seen[field.Name]++
			}
		}
	}
	return texts
}
