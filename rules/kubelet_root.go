package rules

// kubelet-root moves /var/lib/kubelet to the nodes' real root. A partial move
// hands pods empty volumes, so the result is checked before it is used.
//
// Fields: hostPath volumes, and in every container and init container its
// mount paths, command, args, env values, working directory, exec probes and
// exec lifecycle hooks.

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func (w *workload) planKubeletRoot() {
	if isWindows(w.pod) || !touchesKubelet(w.pod) {
		return
	}
	prior := w.options.Prior.Root
	root, r := w.chooseRoot()
	if r == nil {
		if r = w.moveTo(root, false); r == nil {
			w.warnOfContradiction()
			return
		}
	}
	if prior == "" {
		w.plan.refuse(KubeletRoot, r)
		return
	}
	// Refusing would put the stock paths back under a running driver.
	if w.moveTo(Root{Path: prior, Evidence: "as recorded", Certain: true}, true); w.plan.Root != "" {
		r.reason += "; the recorded root stays in force"
	}
	w.plan.warn(KubeletRoot, r.field, r.cause, r.reason)
}

// moveTo applies the move to one root unless it fails its checks and is not forced.
func (w *workload) moveTo(root Root, force bool) *refusal {
	if r := foreignRoot(w.pod, root.Path); r != nil && !force {
		return r
	}
	if root.Path == StockRoot {
		return nil
	}
	m := newMove(w.pod, root, w.options)
	m.run()
	if r := m.check(); r != nil && !force {
		return r
	}
	if len(m.plan.Edits) == 0 && len(m.plan.Notices) == 0 {
		return nil
	}
	if len(m.plan.Edits) > 0 {
		w.pod, w.plan.Root = m.after, root.Path
		if !root.Certain {
			w.plan.warn(KubeletRoot, Field{}, RootUncertain, fmt.Sprintf("%s is assumed (%s); %s", root.Path, root.Evidence, howToConfirm))
		}
	}
	w.plan.Edits = append(w.plan.Edits, m.plan.Edits...)
	w.plan.Notices = append(w.plan.Notices, m.plan.Notices...)
	return nil
}

func isWindows(pod *corev1.PodSpec) bool {
	const windows = string(corev1.Windows)
	osKeys := []string{corev1.LabelOSStable, "beta.kubernetes.io/os"}
	if pod.OS != nil {
		return pod.OS.Name == corev1.Windows
	}
	if pod.NodeSelector[osKeys[0]] == windows || pod.NodeSelector[osKeys[1]] == windows {
		return true
	}
	terms := requiredTerms(pod)
	onlyWindows := filter(terms, func(term corev1.NodeSelectorTerm) bool {
		return slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool {
			return slices.Contains(osKeys, e.Key) && e.Operator == corev1.NodeSelectorOpIn && slices.Equal(e.Values, []string{windows})
		})
	})
	return len(terms) > 0 && len(onlyWindows) == len(terms)
}

// touchesKubelet spares pods that have no stake in the root any word about it.
func touchesKubelet(pod *corev1.PodSpec) bool {
	for field, value := range Strings(pod) {
		if strings.Contains(*value, "/kubelet") {
			return true
		}
		if field.Kind == HostPath {
			clean := path.Clean(*value)
			if _, named := rootNamedBy(clean); named || clean != "/" && within(StockRoot, clean) {
				return true
			}
		}
	}
	for c := range Containers(pod) {
		if slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return strings.Contains(m.MountPath, StockRoot) }) {
			return true
		}
	}
	return false
}

var (
	kubeletLayout = regexp.MustCompile(`^(.*/kubelet|/var/lib/edged|/var/lib/kubernetes)(?:$|/(?:pods|plugins|csi-plugins)(?:/|$))|^(.+)/(?:plugins_registry|plugins/kubernetes\.io/csi)(?:/|$)`)
	// notRoots hold directories called kubelet that are for configuration and logs.
	notRoots = []string{"/etc", "/run", "/sys", "/usr", "/var/log", "/var/run"}
)

// rootNamedBy returns the kubelet root that a clean host path appears to be in.
func rootNamedBy(hostPath string) (string, bool) {
	match := kubeletLayout.FindStringSubmatch(hostPath)
	if match == nil || slices.ContainsFunc(notRoots, func(dir string) bool { return within(hostPath, dir) }) {
		return "", false
	}
	return match[1] + match[2], true
}

// foreignRoot refuses a pod that names a third root: its author may know better.
func foreignRoot(pod *corev1.PodSpec, root string) *refusal {
	for _, volume := range pod.Volumes {
		if volume.HostPath == nil {
			continue
		}
		clean := path.Clean(volume.HostPath.Path)
		if within(clean, root) || within(clean, StockRoot) {
			continue
		}
		if other, named := rootNamedBy(clean); named {
			return &refusal{Field{Kind: HostPath, Name: volume.Name}, ForeignRoot, fmt.Sprintf(
				"names the root %s, but the nodes' is %s; correct the manifest, or the root if the manifest is right", quote(other), root)}
		}
	}
	return nil
}
