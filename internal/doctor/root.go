package doctor

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"sigs.k8s.io/yaml"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// refusalIDs names the findings for kubelet-root's reasons not to finish.
var refusalIDs = map[rules.Cause]string{
	rules.RootsDiffer: "roots-differ", rules.ForeignRoot: "wrong-root", rules.Unsafe: "wrong-root", rules.SocketTooLong: "socket-too-long",
}

// checkRefusal reports kubelet-root's reason not to finish, if it has one.
func (e *examination) checkRefusal(w *workload, notice rules.Notice) (reported bool) {
	f := Finding{ID: refusalIDs[notice.Cause], Severity: Error, Object: w.ref, Cause: causeOf(notice)}
	switch {
	case notice.Cause == rules.RootsDiffer:
		f.Fix = []Step{{Text: "Label the nodes by root, and install it once for each label, with that label as its nodeSelector."}}
	case notice.Cause == rules.RootUncertain && notice.Refused:
		f.ID, f.Severity, f.Fix = "root-unknown", Warning, []Step{{"Read each node's real root:", e.onNode("probe", "--annotate")}}
	case f.ID == "" || notice.Cause == rules.SocketTooLong && !notice.Refused && notice.Field.Kind == rules.HostPath:
		return false
	case notice.Cause == rules.Unsafe && w.RecordedRoot() != "" && !rules.IsDriver(&w.Template.Spec):
		f.Fix = []Step{{"It was tailored by an earlier version. Restore it, which restarts its pods, and change the manifest as the cause says:", e.annotate(w, rules.ModeKey+"="+string(tailor.Disabled))}}
	default:
		f.Fix = []Step{{Text: "csi-tailor cannot do this safely. Change the manifest as the cause says."}}
	}
	e.add(f)
	return true
}

func (e *examination) checkRoot(w *workload, decision tailor.Decision) {
	var assumed bool
	var caveats []Step
	for _, notice := range decision.Plan.Notices {
		switch {
		case notice.Rule != rules.KubeletRoot:
		case e.checkRefusal(w, notice):
			return
		case notice.Cause == rules.RootUncertain:
			assumed = true
		case notice.Cause == rules.Advice:
			caveats = append(caveats, Step{Text: "Note: " + causeOf(notice)})
		}
	}

	pod, tailored := &w.Template.Spec, &decision.Object.Template.Spec
	recorded, root := w.RecordedRoot(), cmp.Or(decision.Object.RecordedRoot(), rules.StockRoot)
	f := Finding{Severity: Error, Object: w.ref}
	switch {
	case recorded != "" && recorded != root:
		assumed = assumed || root == rules.StockRoot && slices.ContainsFunc(w.pods, func(p driverPod) bool { return e.nodes[p.node] != nil && !e.nodes[p.node].Root.Certain })
		if !e.saw(webhookDeployment) {
			// The webhook may well have been given the recorded root.
			return
		}
		f.ID, f.Cause = "stale-root", fmt.Sprintf("It is tailored for %s, but its nodes' root is now %s.", recorded, root)
	case recorded != "" && !equality.Semantic.DeepEqual(slices.Collect(rules.Containers(pod)), slices.Collect(rules.Containers(tailored))):
		f.ID, f.Severity, f.Cause = "stale-record", Advice, "It keeps the decision of an earlier version of csi-tailor, and today's would differ."
		if !rules.IsDriver(pod) {
			f.Severity, f.Cause = Warning, "An earlier version of csi-tailor took away its mounts at "+rules.StockRoot+", a path that it probably has built in."
		}
	case recorded != "" || root == rules.StockRoot || !movesPaths(decision.Plan) || !usesHostPathUnder(tailored, root):
		return
	case e.enforced(w):
		f.ID, f.Cause = "not-tailored", fmt.Sprintf("It has opted in, but still uses %s where its nodes' root is %s.", rules.StockRoot, root)
	default:
		f.ID, f.Cause = "wrong-root", fmt.Sprintf("It uses %s, but its nodes' root is %s.", rules.StockRoot, root)
	}
	if assumed {
		f.Fix = append(f.Fix, Step{"The root is only assumed. Confirm it first:", e.onNode("probe", "--annotate")})
	}
	f.Diff, f.Fix = podDiff(pod, tailored), append(f.Fix, e.optIn(w, rules.KubeletRoot)...)
	for _, r := range rules.Registrations(pod) {
		if value := r.ChartValue(root); value != "" {
			f.Fix = append(f.Fix, Step{Text: "Or, without csi-tailor, upgrade the driver's chart with --set " + value})
			break
		}
	}
	f.Fix = append(f.Fix, caveats...)
	e.add(f)
}

// movesPaths is false for a plan that only shortens a directory under the real root.
func movesPaths(plan rules.Plan) bool {
	return slices.ContainsFunc(plan.Edits, func(edit rules.Edit) bool {
		shortens := edit.Field.Kind == rules.HostPathType || edit.Field.Kind == rules.HostPath && strings.HasPrefix(edit.From, plan.Root+"/")
		return edit.Rule == rules.KubeletRoot && !shortens
	})
}

// usesHostPathUnder is false for a controller that only has an emptyDir at a kubelet-like path.
func usesHostPathUnder(pod *corev1.PodSpec, root string) bool {
	return len(rules.Registrations(pod)) > 0 || slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		return v.HostPath != nil && strings.HasPrefix(v.HostPath.Path, root)
	})
}

// podDiff has only the changed lines: each names its own field.
func podDiff(before, after *corev1.PodSpec) string {
	from, errFrom := yaml.Marshal(before)
	to, errTo := yaml.Marshal(after)
	diff, err := udiff.ToUnified("", "", string(from), udiff.Lines(string(from), string(to)), 0)
	if cmp.Or(errFrom, errTo, err) != nil {
		return ""
	}
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(diff)), func(line string) bool {
		return strings.HasPrefix(line, "@@") || line == "--- \n" || line == "+++ \n"
	}), "")
}

// checkSockets measures the sockets as the kubelet dials them: under its real root.
func (e *examination) checkSockets(w *workload, decision tailor.Decision) {
	root := cmp.Or(decision.Object.RecordedRoot(), rules.StockRoot)
	longest := func(pod *corev1.PodSpec) (socket string) {
		for _, r := range rules.Registrations(pod) {
			for _, candidate := range []string{r.Socket, r.Endpoint} {
				if rest, isStock := strings.CutPrefix(candidate, rules.StockRoot+"/"); isStock && !strings.HasPrefix(candidate, root+"/") {
					candidate = root + "/" + rest
				}
				if len(candidate) > len(socket) {
					socket = candidate
				}
			}
		}
		return socket
	}
	socket := longest(&w.Template.Spec)
	if len(socket) <= rules.MaxSocketPath {
		return
	}
	f := Finding{
		ID: "socket-too-long", Severity: Error, Object: w.ref, Fix: e.optIn(w, rules.KubeletRoot),
		Cause: fmt.Sprintf("The kubelet must dial %s in %s: %d bytes, and Linux allows %d.", path.Base(socket), path.Dir(socket), len(socket), rules.MaxSocketPath),
	}
	if len(longest(&decision.Object.Template.Spec)) > rules.MaxSocketPath {
		f.Fix = []Step{{Text: "Give the driver a shorter name or socket directory, or the kubelet a shorter root."}}
	}
	e.add(f)
}
