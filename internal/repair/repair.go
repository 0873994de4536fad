// Package repair releases a deleted pod whose volume has lost its vol_data.json,
// by writing the file back so that the kubelet and the driver clean up themselves,
// or whose driver has left a volume mounted.
package repair

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/node"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
)

// Node is a node's kubelet directory, here or through a pod.
type Node interface {
	Inspect(context.Context) (*node.Report, error)
	Restore(ctx context.Context, podUID string, data node.VolData) error
	Unmount(context.Context, node.Volume) error
}

// Target is a deleted pod.
type Target struct {
	UID, Node string
	// pod is nil where it is gone from the API, as after a forced deletion.
	pod *corev1.Pod
}

// ByName finds a pod that is still terminating.
func ByName(ctx context.Context, client kubernetes.Interface, path string) (Target, error) {
	namespace, name, _ := strings.Cut(path, "/")
	if namespace == "" || name == "" {
		return Target{}, fmt.Errorf("--pod: %q is not NAMESPACE/NAME", path)
	}
	pod, err := client.CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Target{}, fmt.Errorf("%w; for one that was deleted by force, use --pod-uid and --node", err)
	}
	if err != nil {
		return Target{}, err
	}
	return targetOf(pod)
}

// ByUID finds a pod that may be gone from the API. It looks on every node, so
// that a wrong node name cannot make a live pod seem gone.
func ByUID(ctx context.Context, client kubernetes.Interface, uid, nodeName string) (Target, error) {
	var found *corev1.Pod
	scheduled := metav1.ListOptions{FieldSelector: fields.OneTermNotEqualSelector("spec.nodeName", "").String()}
	_, err := cluster.Each(ctx, client.CoreV1().Pods(""), scheduled, func(pod *corev1.Pod) {
		if string(pod.UID) == uid {
			found = pod
		}
	})
	switch {
	case err != nil:
		return Target{}, err
	case found == nil:
		_, err := client.CoreV1().Nodes().Get(ctx, nodeName, metav1.GetOptions{})
		return Target{UID: uid, Node: nodeName}, err
	case found.Spec.NodeName != nodeName:
		return Target{}, fmt.Errorf("refused: that pod belongs to node %s, not %s", found.Spec.NodeName, nodeName)
	}
	return targetOf(found)
}

func targetOf(pod *corev1.Pod) (Target, error) {
	running := func(s corev1.ContainerStatus) bool { return s.State.Running != nil }
	switch {
	case pod.DeletionTimestamp == nil:
		return Target{}, fmt.Errorf("refused: pod %s/%s is live; only a deleted pod's volumes are repaired", pod.Namespace, pod.Name)
	case slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), running):
		return Target{}, fmt.Errorf("refused: pod %s/%s is deleted, but its containers are still running", pod.Namespace, pod.Name)
	case pod.Spec.NodeName == "":
		return Target{}, fmt.Errorf("refused: pod %s/%s was never on a node", pod.Namespace, pod.Name)
	}
	return Target{UID: string(pod.UID), Node: pod.Spec.NodeName, pod: pod}, nil
}

// Plan is what a repair would do, or has done.
type Plan struct {
	Target
	writes   []write
	unmounts []node.Volume
	// left says why each of the pod's other troubled volumes is left alone.
	left    []string
	restart string
	applied bool
}

type write struct {
	path, source string
	data         node.VolData
}

// NewPlan changes nothing.
func NewPlan(ctx context.Context, client kubernetes.Interface, on Node, target Target) (*Plan, error) {
	report, err := on.Inspect(ctx)
	switch {
	case err != nil:
		return nil, err
	case report.KubeletRoot == "":
		return nil, fmt.Errorf("refused: the kubelet's root is unknown (%s); run this on node %s, add --remote, or give --kubelet-root", report.Evidence, target.Node)
	case !slices.Contains(report.PodUIDs, target.UID):
		return nil, fmt.Errorf("refused: the pod has no directory under %s here. It belongs to node %s; run this there, or add --remote", report.KubeletRoot, target.Node)
	}

	plan := &Plan{Target: target, restart: target.restartAdvice(report.KubeletStarted)}
	findings := slices.DeleteFunc(report.Findings, func(f node.Finding) bool { return f.PodUID != target.UID })
	findings = slices.DeleteFunc(findings, func(f node.Finding) bool { return f.ID == node.StillMounted })
	for _, volume := range report.Mounted {
		switch {
		case volume.PodUID != target.UID:
		case slices.ContainsFunc(findings, func(f node.Finding) bool { return f.Volume == volume.Name }):
			// Where the file is missing, the driver has not been asked yet, and gets its turn first.
		case target.pod == nil && !volume.PodStopped:
			plan.left = append(plan.left, volume.Path+" stays mounted, since the pod is gone from the API and the node does not show that it has stopped.")
		default:
			plan.unmounts = append(plan.unmounts, volume)
		}
	}
	for _, f := range findings {
		// Once it is asked to clean up, a driver may delete whatever lies at the target.
		mayHoldData := slices.ContainsFunc(findings, func(other node.Finding) bool { return other.Volume == f.Volume && other.ID != node.MissingVolData })
		switch {
		case f.ID == node.DataOnNode:
			plan.left = append(plan.left, fmt.Sprintf("%s holds %d files with %d bytes on the disk of node %s, maybe the only copy. Move them away to let the pod go.", f.Path, f.Files, f.Bytes, target.Node))
		case f.ID != node.MissingVolData:
			plan.left = append(plan.left, f.Path+": "+f.Message)
		case mayHoldData:
			plan.left = append(plan.left, f.Path+" lacks vol_data.json, which stays unwritten while the driver could delete data there.")
		default:
			w := write{path: f.Path + "/vol_data.json"}
			var doubt doubt
			if w.data, w.source, err = target.establish(ctx, client, f.Volume); errors.As(err, &doubt) {
				plan.left = append(plan.left, fmt.Sprintf("%s: refused, since its handle cannot be established: %v.", f.Path, doubt))
			} else if err != nil {
				return nil, err
			} else {
				plan.writes = append(plan.writes, w)
			}
		}
	}
	return plan, nil
}

const mustRestart = "The kubelet has restarted since the pod was deleted, so restart it once more for the file to take effect."

// restartAdvice is empty where the running kubelet saw the deletion, and so is still retrying.
func (t Target) restartAdvice(kubeletStarted time.Time) string {
	if t.pod == nil || kubeletStarted.IsZero() {
		return "If the kubelet has restarted since the pod was deleted, the file takes effect only at its next restart."
	}
	if kubeletStarted.After(t.deletedAt()) {
		return mustRestart
	}
	return ""
}

func (t Target) deletedAt() time.Time {
	return t.pod.DeletionTimestamp.Add(-time.Duration(ptr.Deref(t.pod.DeletionGracePeriodSeconds, 0)) * time.Second)
}

// Apply writes the files and unmounts the volumes.
func (p *Plan) Apply(ctx context.Context, on Node) error {
	for i, w := range p.writes {
		if err := on.Restore(ctx, p.UID, w.data); err != nil {
			return fmt.Errorf("writing %s, after %d of %d files: %w", w.path, i, len(p.writes), err)
		}
	}
	for _, volume := range p.unmounts {
		if err := on.Unmount(ctx, volume); err != nil {
			return fmt.Errorf("unmounting %s: %w", volume.Path, err)
		}
	}
	p.applied = true
	return nil
}

// HasProblems reports whether anything is still to be done.
func (p *Plan) HasProblems() bool {
	return len(p.left) > 0 || len(p.unmounts) > 0 && !p.applied || len(p.writes) > 0 && (!p.applied || p.restart == mustRestart)
}

// Text renders the plan for people.
func (p *Plan) Text(terminal.Painter) string {
	var lines []string
	verb := map[bool]string{false: "Would write", true: "Wrote"}[p.applied]
	for _, w := range p.writes {
		lines = append(lines, fmt.Sprintf("%s %s on node %s", verb, w.path, p.Node),
			fmt.Sprintf("  driver %s, handle %s, from %s", w.data.DriverName, w.data.VolumeHandle, w.source))
	}
	for _, volume := range p.unmounts {
		lines = append(lines, fmt.Sprintf("%s %s on node %s", map[bool]string{false: "Would unmount", true: "Unmounted"}[p.applied], volume.Path, p.Node))
	}
	if len(p.unmounts) > 0 && !p.applied {
		lines = append(lines, "The driver has not unmounted this. If it is down or has lost its tailoring, mend it first: only the driver can unstage and detach a volume.")
	}
	for _, reason := range p.left {
		lines = append(lines, "Left alone: "+reason)
	}
	switch {
	case len(lines) == 0:
		lines = append(lines, "Nothing to repair: no CSI volume of this pod is mounted, lacks vol_data.json or holds files on the node's disk.")
	case len(p.writes) > 0:
		lines = append(lines, cmp.Or(p.restart, "The kubelet needs no restart."))
	}
	if len(p.writes)+len(p.unmounts) > 0 && !p.applied {
		lines = append(lines, "Nothing was changed. To go ahead, add --yes.")
	}
	var text string
	for _, line := range lines {
		text += terminal.Line(line) + "\n"
	}
	return text
}
