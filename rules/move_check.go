package rules

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// check judges the result by what each container can reach, not by how it was made.
func (m *move) check() *refusal {
	if m.defect != nil {
		return m.defect
	}
	hostPaths := hostPathsOf(m.after)
	after := slices.Collect(Containers(m.after))
	for i, c := range slices.Collect(Containers(m.before)) {
		if r := m.checkMounts(c, after[i], hostPaths); r != nil {
			return r
		}
		if r := m.checkTexts(c, after[i]); r != nil {
			return r
		}
	}
	return m.checkSockets()
}

// exposure is a host directory as a container has it mounted.
type exposure struct {
	host        string
	propagation corev1.MountPropagationMode
}

func exposureOf(mount corev1.VolumeMount, host string) exposure {
	return exposure{host, ptr.Deref(mount.MountPropagation, corev1.MountPropagationNone)}
}

func (m *move) checkMounts(before, after *corev1.Container, hostPaths map[string]string) *refusal {
	mounted := map[exposure][]string{}
	for _, mount := range after.VolumeMounts {
		if host, isHostPath := source(mount, hostPaths); isHostPath {
			e := exposureOf(mount, host)
			mounted[e] = append(mounted[e], path.Clean(mount.MountPath))
		}
	}
	for _, mount := range before.VolumeMounts {
		host, isHostPath := source(mount, m.hostPaths)
		if !isHostPath || within(host, m.root) || slices.Contains(m.shortened, mount.Name) {
			continue
		}
		field := Field{Kind: VolumeMount, Container: before.Name, Name: mount.MountPath}
		rest, inside := below(host, StockRoot)
		switch {
		case inside && !followsRoot(host):
			if len(mounted[exposureOf(mount, host)]) == 0 {
				return unsafe(field, quote(host)+" does not follow the root, but its volume does; give it a hostPath volume of its own")
			}
		case inside:
			places := mounted[exposureOf(mount, m.root+rest)]
			prefix, mirrored := strings.CutSuffix(path.Clean(mount.MountPath), host)
			mirrored = mirrored && !endsInRoot(prefix, m.root)
			if len(places) == 0 || mirrored && !m.driver.translatesIn(before) && !slices.Contains(places, prefix+m.root+rest) {
				return unsafe(field, "would not reach the real root with the same propagation; mount a hostPath volume that spells out "+quote(host))
			}
		case within(StockRoot, host) && !shadowed(mount, host, before) && !coversRoot(mounted, exposureOf(mount, m.root)):
			return unsafe(field, fmt.Sprintf("reaches the kubelet's directory through %s, which does not hold %s; mount %s itself", host, m.root, StockRoot))
		}
	}
	return nil
}

// shadowed reports whether another mount hides the kubelet directory in a parent's mount.
func shadowed(parent corev1.VolumeMount, host string, c *corev1.Container) bool {
	rest, _ := below(StockRoot, host)
	return slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return path.Clean(mount.MountPath) == path.Join(parent.MountPath, rest)
	})
}

func coversRoot(mounted map[exposure][]string, root exposure) bool {
	for e := range mounted {
		if within(root.host, e.host) && e.propagation == root.propagation {
			return true
		}
	}
	return false
}

// oddSpelling finds the stock directory written so that a prefix cannot replace it.
var oddSpelling = regexp.MustCompile(`/var(?:/\.?)+/lib(?:/\.?)*/kubelet\b|/var/lib(?:/\.?)+/kubelet\b`)

// checkTexts refuses strings that still lead to the stock directory, or no longer do where they must.
func (m *move) checkTexts(before, after *corev1.Container) *refusal {
	prefixes, aliases := m.prefixesOf(before), m.aliasesOf(before)
	varsBefore, varsAfter := variablesOf(before), variablesOf(after)
	textsAfter := map[Field]string{}
	for _, t := range textsOf(after) {
		textsAfter[t.field] = *t.value
	}
	for _, t := range textsOf(before) {
		was := varsBefore.expand(*t.value)
		if t.script || !strings.Contains(was, "kubelet") {
			continue
		}
		if odd := oddSpelling.FindString(was); odd != "" {
			return unsafe(t.field, "spells the kubelet's directory "+quote(odd)+"; write "+StockRoot)
		}
		for _, alias := range aliases {
			if strings.Contains(was, alias) {
				return unsafe(t.field, fmt.Sprintf("reaches the kubelet's directory as %s, which cannot be moved; mount %s itself", quote(alias), StockRoot))
			}
		}
		if was != *t.value && !m.driver.translatesIn(before) && varsAfter.expand(textsAfter[t.field]) != m.moved(was, prefixes) {
			return unsafe(t.field, "builds "+quote(was)+" from variables in a way that cannot be moved; spell the path out")
		}
	}
	for _, mount := range before.VolumeMounts {
		if odd := oddSpelling.FindString(mount.MountPath); odd != "" {
			return unsafe(Field{Kind: VolumeMount, Container: before.Name, Name: mount.MountPath}, "spells the kubelet's directory oddly; write "+StockRoot)
		}
	}
	return nil
}

// aliasesOf returns where a container sees the kubelet directory under another
// name, as /data/kubelet with the node's /var/lib mounted at /data.
func (m *move) aliasesOf(c *corev1.Container) []string {
	var aliases []string
	for _, mount := range c.VolumeMounts {
		host, isHostPath := source(mount, m.hostPaths)
		rest, isParent := below(StockRoot, host)
		if alias := path.Join(mount.MountPath, rest); isHostPath && isParent && rest != "" && !strings.HasSuffix(alias, StockRoot) {
			aliases = append(aliases, alias)
		}
	}
	return aliases
}
