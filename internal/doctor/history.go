package doctor

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// revision is one version of a driver's pod.
type revision struct {
	name string
	// A rollback reuses an old revision, and renumbers it. updated is when that last happened, where the API shows it.
	created, updated time.Time
	pod              *corev1.PodSpec
	// misses remembers missesRoot by root, since thousands of nodes may ask.
	misses map[string]bool
}

func (r revision) missesRoot(root string) bool {
	if _, known := r.misses[root]; !known {
		r.misses[root] = missesRoot(r.pod, root)
	}
	return r.misses[root]
}

// history runs from the oldest revision to the current one.
type history []revision

func historyOf(w *workload) history {
	var h history
	slices.SortFunc(w.revisions, func(a, b *appsv1.ControllerRevision) int { return cmp.Compare(a.Revision, b.Revision) })
	for _, r := range w.revisions {
		object, err := tailor.Decode(w.Kind, r.Data.Raw)
		if err != nil {
			continue
		}
		next := revision{name: r.Name, created: r.CreationTimestamp.Time, pod: &object.Template.Spec, misses: map[string]bool{}}
		for _, entry := range r.ManagedFields {
			if entry.Time != nil && entry.Time.After(next.updated) {
				next.updated = entry.Time.Time
			}
		}
		h = append(h, next)
	}
	if len(h) == 0 {
		h = history{{pod: &w.Template.Spec, misses: map[string]bool{}}}
	}
	return h
}

func (h history) running(pod *workloadPod) int {
	if i := slices.IndexFunc(h, func(r revision) bool { return pod.revision != "" && strings.HasSuffix(r.name, pod.revision) }); i >= 0 {
		return i
	}
	return len(h) - 1
}

// period is a time from which a revision was the one to run.
type period struct {
	start  time.Time
	broken bool
}

// periods returns, in order, what a node was to run before it got today's pod.
func (h history) periods(pod *workloadPod, root string) []period {
	var periods []period
	var latest time.Time
	for _, r := range h[:h.running(pod)+1] {
		periods = append(periods, period{r.created, r.missesRoot(root)})
		if r.created.Before(latest) && !r.updated.After(latest) {
			r.updated = pod.created
		}
		if r.updated.After(r.created) {
			periods = append(periods, period{r.updated, r.missesRoot(root)})
		}
		latest = periods[len(periods)-1].start
	}
	slices.SortStableFunc(periods, func(a, b period) int { return a.start.Compare(b.start) })
	return periods
}

// brokenAt reports whether a node's driver handed out empty volumes at some time. The API
// shows when each revision was written and when today's pod came, but no pod in between.
// Times count whole seconds, and no driver serves a volume in the second that it is made.
func (h history) brokenAt(when time.Time, pod *workloadPod, root string) (d doubt, broken bool) {
	brokenNow := h[h.running(pod)].missesRoot(root)
	if when.After(pod.created) {
		return noDoubt, brokenNow
	}
	periods := h.periods(pod, root)
	i := len(periods) - 1
	for i > 0 && !when.After(periods[i].start) {
		i--
	}
	switch then, before := periods[i].broken, periods[max(0, i-1)].broken; {
	case then && !before && i == len(periods)-1:
		// Today's pod may be the first broken one.
		return doubtOfBreak, true
	case then:
		return noDoubt, true
	default:
		// A driver that has been broken again has a finding of its own, which this guess would only obscure.
		return doubtOfRollout, before && !brokenNow
	}
}

// missesRoot reports whether a driver has the kubelet's pods directory only at the stock path, by the rule's own judgement.
func missesRoot(pod *corev1.PodSpec, root string) bool {
	if root == rules.StockRoot {
		return false
	}
	holdsPods := func(mountPath, root string) bool {
		return path.Clean(mountPath) == root || path.Clean(mountPath) == root+"/pods"
	}
	_, plan := rules.PlanWorkload(pod, &rules.Facts{}, rules.WorkloadOptions{Rules: []rules.Rule{rules.KubeletRoot}, Root: root})
	if !slices.ContainsFunc(plan.Notices, func(n rules.Notice) bool { return n.Refused && n.Cause != rules.ForeignRoot }) {
		return slices.ContainsFunc(plan.Edits, func(edit rules.Edit) bool {
			return edit.Field.Kind == rules.VolumeMount && holdsPods(edit.Field.Name, rules.StockRoot)
		})
	}
	// The rule may refuse for a reason that has nothing to do with that directory.
	return !slices.ContainsFunc(slices.Collect(rules.Containers(pod)), func(c *corev1.Container) bool {
		return slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return holdsPods(mount.MountPath, root) })
	})
}
