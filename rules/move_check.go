package rules

import (
	"cmp"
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
	if r := cmp.Or(m.checkDriver(), m.checkProgram()); r != nil {
		return r
	}
	hostPaths := hostPathsOf(m.pod)
	after := slices.Collect(Containers(m.pod))
	for i, c := range slices.Collect(Containers(m.before)) {
		sightBefore, sightAfter := sightOf(c, m.hostPaths), sightOf(after[i], hostPaths)
		if r := m.checkMounts(c, after[i], sightBefore, sightAfter); r != nil {
			return r
		}
		if r := m.checkTexts(c, after[i], sightBefore, sightAfter); r != nil {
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

func (m *move) checkMounts(before, after *corev1.Container, sightBefore, sightAfter sight) *refusal {
	mounted := map[exposure][]string{}
	for _, mount := range after.VolumeMounts {
		if host, isHostPath := source(mount, sightAfter.hostPaths); isHostPath {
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
		case within(StockRoot, host):
			if r := m.checkParent(mount, host, field, sightBefore, sightAfter); r != nil {
				return r
			}
		}
	}
	return nil
}

// checkParent handles a mount of a directory above the kubelet's, such as /var/lib.
func (m *move) checkParent(mount corev1.VolumeMount, host string, field Field, before, after sight) *refusal {
	rest, _ := below(StockRoot, host)
	seenAt := path.Join(mount.MountPath, rest)
	if mount.SubPathExpr != "" && strings.Contains(mount.MountPath, StockRoot) {
		return unsafe(field, "reaches the kubelet's directory through subPathExpr, which cannot be moved; mount "+StockRoot+" itself")
	}
	if holder, _ := before.holder(seenAt); holder.MountPath != mount.MountPath {
		// Another mount hides the kubelet's directory in this one.
		return nil
	}
	if m.seesRealPods(before) || len(m.plan.Edits) == 0 && m.anySeesRealPods() {
		// The author has mounted the real directory, so the parent is there for something else.
		return nil
	}
	reaches := within(m.root, host)
	if prefix, mirrors := strings.CutSuffix(seenAt, StockRoot); mirrors {
		reaches = after.at(prefix+m.root) == exposureOf(mount, m.root)
	}
	if !reaches {
		return unsafe(field, fmt.Sprintf("reaches the kubelet's directory through %s, which does not hold %s; mount %s itself", host, m.root, StockRoot))
	}
	return nil
}

func (m *move) seesRealPods(s sight) bool { return s.at(m.root+"/pods").host == m.root+"/pods" }

func (m *move) anySeesRealPods() bool {
	return slices.ContainsFunc(slices.Collect(Containers(m.before)), func(c *corev1.Container) bool { return m.seesRealPods(sightOf(c, m.hostPaths)) })
}

// sight is what a container's mounts let it see.
type sight struct {
	mounts    map[string]corev1.VolumeMount
	hostPaths map[string]string
}

func sightOf(c *corev1.Container, hostPaths map[string]string) sight {
	s := sight{make(map[string]corev1.VolumeMount, len(c.VolumeMounts)), hostPaths}
	for _, mount := range c.VolumeMounts {
		s.mounts[path.Clean(mount.MountPath)] = mount
	}
	return s
}

// holder returns the innermost mount that holds a clean path.
func (s sight) holder(p string) (corev1.VolumeMount, bool) {
	for p = p[:min(len(p), maxExpansion)]; p != ""; p = p[:max(0, strings.LastIndexByte(p, '/'))] {
		if mount, found := s.mounts[p]; found {
			return mount, true
		}
	}
	return corev1.VolumeMount{}, false
}

// at returns the host directory that the container sees at a clean path, if any.
func (s sight) at(p string) exposure {
	mount, _ := s.holder(p)
	host, isHostPath := source(mount, s.hostPaths)
	if !isHostPath {
		return exposure{}
	}
	rest, _ := below(p, path.Clean(mount.MountPath))
	return exposureOf(mount, path.Join(host, rest))
}

// oddSpelling finds the stock directory written so that a prefix cannot replace it.
var oddSpelling = regexp.MustCompile(`/var(?:/\.?)+/lib(?:/\.?)*/kubelet\b|/var/lib(?:/\.?)+/kubelet\b`)

// checkTexts refuses strings that still lead to the stock directory, or no
// longer lead into their volume. What a script means is never certain, so it only warns.
func (m *move) checkTexts(before, after *corev1.Container, sightBefore, sightAfter sight) *refusal {
	prefixes, aliases := m.prefixesOf(before), m.aliasesOf(before)
	varsBefore, varsAfter := variablesOf(before), variablesOf(after)
	textsAfter := map[Field]string{}
	for _, t := range textsOf(after) {
		textsAfter[t.field] = *t.value
	}
	flawIn := func(t text, was string) string {
		if odd := oddSpelling.FindString(was); odd != "" {
			return "spells the kubelet's directory " + quote(odd) + "; write " + StockRoot
		}
		for _, alias := range aliases {
			if strings.Contains(was, alias) {
				return fmt.Sprintf("reaches the kubelet's directory as %s, which cannot be moved; mount %s itself", quote(alias), StockRoot)
			}
		}
		if m.driver.translatesIn(before) {
			return ""
		}
		if was != *t.value && varsAfter.expand(textsAfter[t.field]) != m.moved(was, prefixes) {
			return "builds " + quote(was) + " from variables in a way that cannot be moved; spell the path out"
		}
		for _, found := range mentions(was, m.root, nil) {
			held, wasHeld := sightBefore.holder(found.prefix + found.path)
			holder, isHeld := sightAfter.holder(found.prefix + m.root + strings.TrimPrefix(found.path, StockRoot))
			if !t.script && wasHeld && movable(found, prefixes) && (!isHeld || !m.sameSource(held.Name, holder.Name)) {
				return fmt.Sprintf("%s would leave volume %s; mount that volume at %s or below", quote(found.prefix+found.path), quote(held.Name), StockRoot)
			}
		}
		return ""
	}
	for _, t := range textsOf(before) {
		was := varsBefore.expand(*t.value)
		if !strings.Contains(was, "kubelet") {
			continue
		}
		if flaw := flawIn(t, was); flaw != "" && t.script {
			m.warn(t.field, Advice, "the script "+flaw)
		} else if flaw != "" {
			return unsafe(t.field, flaw)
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
