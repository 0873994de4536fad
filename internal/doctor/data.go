package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

func (e *examination) checkDataAtRisk() {
	plugins, claimed := e.plugins()
	for _, p := range plugins {
		history := historyOf(p.workload)
		brokenUntil := map[string]time.Time{}
		for _, pod := range p.pods {
			if node := e.nodes[pod.node]; node != nil && node.Root.Path != "" {
				brokenUntil[pod.node] = history.brokenUntil(pod, node.Root.Path, e.now)
			}
		}
		atRisk, drivers := map[string]bool{}, map[string]bool{}
		for _, c := range e.consumers {
			if c.mounted.IsZero() || !c.mounted.Before(brokenUntil[c.node]) {
				continue
			}
			for _, name := range e.registeredBy(p, c.node, claimed) {
				if slices.Contains(c.drivers, name) {
					atRisk[fmt.Sprintf("%s on %s", c.ref, c.node)], drivers[name] = true, true
				}
			}
		}
		if len(atRisk) == 0 {
			continue
		}
		e.add(Finding{
			ID: "data-at-risk", Severity: Critical, Object: p.ref, Affected: slices.Sorted(maps.Keys(atRisk)),
			Cause: "These pods got volumes of " + strings.Join(slices.Sorted(maps.Keys(drivers)), ", ") + " while its mounts could not reach the kubelet. " +
				"They may be writing to their node's disk, and restarting them hides that data.",
			Fix: []Step{
				{"See what is on the nodes' disks:", e.onNode("probe")},
				{Text: "Then, in this order: stop the writers but keep their pods; copy the data out and empty the volumes; scale the pods down; tailor the driver; restart the pods; copy the data in."},
			},
		})
	}
}

// revision is one version of a driver's pod.
type revision struct {
	name    string
	created time.Time
	pod     *corev1.PodSpec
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
		if object, err := tailor.Decode(w.Kind, r.Data.Raw); err == nil {
			h = append(h, revision{r.Name, r.CreationTimestamp.Time, &object.Template.Spec, map[string]bool{}})
		}
	}
	if len(h) == 0 {
		h = history{{pod: &w.Template.Spec, misses: map[string]bool{}}}
	}
	return h
}

// brokenUntil returns when a node last had a driver that hands out empty
// volumes, or zero if no revision that is still kept would.
func (h history) brokenUntil(pod driverPod, root string, now time.Time) time.Time {
	running := slices.IndexFunc(h, func(r revision) bool { return pod.revision != "" && strings.HasSuffix(r.name, pod.revision) })
	if running < 0 {
		running = len(h) - 1
	}
	for i := running; i >= 0; i-- {
		switch {
		case !h[i].missesRoot(root):
		case i == running:
			return now.Add(time.Hour)
		case i+1 == running:
			return pod.created
		default:
			// The first mended pod is gone. It came between these two revisions.
			return h[i+2].created
		}
	}
	return time.Time{}
}

// missesRoot reports whether a driver has the kubelet's pods directory only at the stock path, by the rule's own judgement.
func missesRoot(pod *corev1.PodSpec, root string) bool {
	if root == rules.StockRoot {
		return false
	}
	_, plan := rules.PlanWorkload(pod, &rules.Facts{}, rules.WorkloadOptions{Rules: []rules.Rule{rules.KubeletRoot}, Root: root})
	return slices.ContainsFunc(plan.Edits, func(edit rules.Edit) bool {
		mountPath := path.Clean(edit.Field.Name)
		return edit.Field.Kind == rules.VolumeMount && (mountPath == rules.StockRoot || mountPath == rules.StockRoot+"/pods")
	}) || slices.ContainsFunc(plan.Notices, func(n rules.Notice) bool { return n.Refused && n.Cause != rules.ForeignRoot })
}
