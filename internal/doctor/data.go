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

// doubt is why some pods' data may be safe after all, and how urgent the finding then is.
type doubt struct {
	severity Severity
	text     string
}

var (
	noDoubt        = doubt{Critical, ""}
	doubtOfRoot    = doubt{Warning, " That is so only if the assumed root is the real one."}
	doubtOfDriver  = doubt{Warning, " That is so only if this workload is that driver, which its manifest does not say."}
	doubtOfUpdate  = doubt{Warning, " That is so only if they started before the driver's pod on their node was replaced."}
	doubtOfRollout = doubt{Advice, " That is so only if they started during the rollout that mended the driver."}
)

func (e *examination) checkDataAtRisk(plugins []plugin, claimed map[string]bool) {
	for _, p := range plugins {
		history, spans := historyOf(p.workload), map[string]span{}
		for _, pod := range p.pods {
			if root := e.rootFor(p.workload, pod.node); root.Path != "" {
				spans[pod.node] = history.broken(pod, root.Path, e.now)
			}
		}
		pods, drivers := map[doubt][]string{}, map[string]bool{}
		for _, c := range e.consumers {
			// Times count whole seconds, and no driver serves a volume in the second that its pod is made.
			if c.mounted.IsZero() || c.mounted.After(spans[c.node].atLatest) {
				continue
			}
			if name, d := e.exposure(p, c, spans[c.node], claimed); name != "" {
				pods[d], drivers[name] = append(pods[d], fmt.Sprintf("%s on %s", c.ref, c.node)), true
			}
		}
		for _, d := range []doubt{noDoubt, doubtOfRoot, doubtOfDriver, doubtOfUpdate, doubtOfRollout} {
			if len(pods[d]) == 0 {
				continue
			}
			e.add(Finding{
				ID: "data-at-risk", Severity: d.severity, Object: p.ref, Affected: pods[d],
				Cause: "These pods got volumes of " + strings.Join(slices.Sorted(maps.Keys(drivers)), ", ") + " while its mounts could not reach the kubelet. " +
					"They may be writing to their node's disk, and restarting them hides that data." + d.text,
				Fix: []Step{
					{"See what is on the nodes' disks:", e.onNode("probe")},
					{Text: "Where that reports data-on-node-disk, in this order: stop the writers; move the data out on the node; stop the pods; " +
						"tailor the driver; restart the pods; copy the data in. docs/nodes.md has the commands."},
				},
			})
		}
	}
}

// rootFor returns the root that counts for a workload on a node.
func (e *examination) rootFor(w *workload, node string) rules.Root {
	if own, _ := w.Setting(tailor.KubeletRootKey); rules.ValidateRoot(own) == nil {
		return rules.Root{Path: own, Certain: true}
	}
	if e.nodes[node] == nil {
		return rules.Root{}
	}
	return e.nodes[node].Root
}

// exposure returns the driver, if any, through which a plugin may have given a pod an empty volume.
func (e *examination) exposure(p plugin, c consumer, broken span, claimed map[string]bool) (driver string, d doubt) {
	for _, name := range c.drivers {
		switch {
		case !slices.Contains(p.known, name) && !slices.Contains(p.estimated, name):
			if len(p.estimated) > 0 && !claimed[name] {
				driver, d = name, doubtOfDriver
			}
		case c.mounted.After(broken.atLeast) && p.onDelete:
			return name, doubtOfUpdate
		case c.mounted.After(broken.atLeast):
			return name, doubtOfRollout
		case !e.rootFor(p.workload, c.node).Certain:
			return name, doubtOfRoot
		default:
			return name, noDoubt
		}
	}
	return driver, d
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

// span says until when a node had a driver that hands out empty volumes. The API
// shows when the fix was written and when today's pod came, but no pod in between.
type span struct{ atLeast, atLatest time.Time }

// broken returns a zero span if no revision that is still kept was broken.
func (h history) broken(pod driverPod, root string, now time.Time) span {
	running := slices.IndexFunc(h, func(r revision) bool { return pod.revision != "" && strings.HasSuffix(r.name, pod.revision) })
	if running < 0 {
		running = len(h) - 1
	}
	for i := running; i >= 0; i-- {
		switch {
		case !h[i].missesRoot(root):
		case i == running:
			// A node's clock may be ahead.
			return span{now.Add(time.Hour), now.Add(time.Hour)}
		case h[i+1].created.Before(h[i].created):
			// A rollback reuses an old revision, whose age says nothing.
			return span{pod.created, pod.created}
		case i+1 == running:
			return span{h[i+1].created, pod.created}
		default:
			return span{h[i+1].created, h[i+2].created}
		}
	}
	return span{}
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
