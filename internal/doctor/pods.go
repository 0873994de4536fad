package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"
	csitrans "k8s.io/csi-translation-lib"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/rules"
)

// driverPod is a pod of a driver's workload.
type driverPod struct {
	node, revision string
	created        time.Time
	// notShared is the runtime's complaint about mount propagation, if any.
	notShared string
}

// consumer is a pod with CSI volumes.
type consumer struct {
	ref  Ref
	node string
	// written are those of its drivers with a volume that it can write to.
	drivers, written []string
	// mounted is when its volumes were set up, or zero.
	mounted time.Time
	running bool
	// due is when a deleted pod with no finalizer should have gone, or zero.
	due time.Time
}

func (g *gatherer) readPods(ctx context.Context) {
	core, all, translator := g.client.CoreV1(), metav1.ListOptions{}, csitrans.New()
	driverOfVolume, driverOfClaim := map[string]string{}, map[string]string{}
	list(ctx, g, "persistentvolumes", core.PersistentVolumes(), all, func(volume *corev1.PersistentVolume) {
		if volume.Spec.CSI != nil {
			driverOfVolume[volume.Name] = volume.Spec.CSI.Driver
		} else if plugin, err := translator.GetInTreePluginNameFromSpec(volume, nil); err == nil {
			driverOfVolume[volume.Name], _ = translator.GetCSINameFromInTreeName(plugin)
		}
	})
	list(ctx, g, "persistentvolumeclaims", core.PersistentVolumeClaims(g.Namespace), all, func(claim *corev1.PersistentVolumeClaim) {
		path := claim.Namespace + "/" + claim.Name
		if class := ptr.Deref(claim.Spec.StorageClassName, ""); claim.Spec.VolumeName == "" {
			g.pending[class] = append(g.pending[class], "PersistentVolumeClaim "+path)
		} else if driver := driverOfVolume[claim.Spec.VolumeName]; driver != "" {
			driverOfClaim[path] = driver
		}
	})

	owners := map[Ref]*workload{}
	for _, w := range g.workloads {
		owners[w.ref] = w
	}
	list(ctx, g, "pods", core.Pods(g.Namespace), all, func(pod *corev1.Pod) {
		if pod.Spec.NodeName == "" {
			return
		}
		if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && pod.DeletionTimestamp == nil {
			if w := owners[controllerOf(owner.Kind, pod.Namespace, owner.Name)]; w != nil {
				w.pods = append(w.pods, driverPod{pod.Spec.NodeName, pod.Labels[appsv1.ControllerRevisionHashLabelKey], pod.CreationTimestamp.Time, notShared(pod)})
			}
		}
		if drivers, written := driversOf(pod, driverOfClaim); len(drivers) > 0 {
			g.consumers = append(g.consumers, newConsumer(pod, drivers, written))
		}
	})
}

// driversOf returns the drivers of a pod's volumes, and those of the volumes that it can write to.
func driversOf(pod *corev1.Pod, driverOfClaim map[string]string) (drivers, written []string) {
	for _, volume := range pod.Spec.Volumes {
		var driver string
		var readOnly bool
		switch {
		case volume.CSI != nil:
			driver, readOnly = volume.CSI.Driver, ptr.Deref(volume.CSI.ReadOnly, false)
		case volume.PersistentVolumeClaim != nil:
			driver, readOnly = driverOfClaim[pod.Namespace+"/"+volume.PersistentVolumeClaim.ClaimName], volume.PersistentVolumeClaim.ReadOnly
		case volume.Ephemeral != nil:
			driver = driverOfClaim[pod.Namespace+"/"+ephemeral.VolumeClaimName(pod, &volume)]
		}
		if driver != "" && !slices.Contains(drivers, driver) {
			drivers = append(drivers, driver)
		}
		if driver != "" && !readOnly && !onlyMountedReadOnly(&pod.Spec, volume.Name) {
			written = append(written, driver)
		}
	}
	return drivers, written
}

func onlyMountedReadOnly(pod *corev1.PodSpec, volume string) (only bool) {
	for c := range rules.Containers(pod) {
		for _, mount := range c.VolumeMounts {
			if mount.Name == volume && !mount.ReadOnly {
				return false
			}
			only = only || mount.Name == volume
		}
	}
	return only
}

func newConsumer(pod *corev1.Pod, drivers, written []string) consumer {
	c := consumer{ref: Ref{"Pod", pod.Namespace, pod.Name}, node: pod.Spec.NodeName, drivers: drivers, written: written}
	c.running = slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	if pod.Status.Phase != corev1.PodPending {
		c.mounted = cmp.Or(pod.Status.StartTime, &pod.CreationTimestamp).Time
	}
	// A pod may wait long for its volumes. Its sandbox comes after them, and then its first container, which still shows once it has stopped.
	if statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses); len(statuses) > 0 && statuses[0].RestartCount == 0 {
		if ended := statuses[0].State.Terminated; ended != nil && ended.StartedAt.After(c.mounted) {
			c.mounted = ended.StartedAt.Time
		}
	}
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodReadyToStartContainers && condition.Status == corev1.ConditionTrue {
			c.mounted = condition.LastTransitionTime.Time
		}
	}
	if pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0 {
		c.due = pod.DeletionTimestamp.Time
	}
	return c
}

func notShared(pod *corev1.Pod) string {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.State.Running != nil {
			continue
		}
		for _, state := range []corev1.ContainerState{status.State, status.LastTerminationState} {
			message := ptr.Deref(state.Waiting, corev1.ContainerStateWaiting{}).Message + ptr.Deref(state.Terminated, corev1.ContainerStateTerminated{}).Message
			if strings.Contains(message, "is not a shared") {
				return message
			}
		}
	}
	return ""
}

// overdue is well past the few seconds that a healthy unmount takes.
const overdue = 30 * time.Second

func (e *examination) checkStuckPods() {
	for _, c := range e.consumers {
		if c.due.IsZero() || e.now.Sub(c.due) < overdue {
			continue
		}
		f := Finding{ID: "pod-stuck-deleting", Severity: Warning, Object: c.ref}
		f.Cause = "It should have gone " + e.now.Sub(c.due).Round(time.Second).String() + " ago, and has volumes of " + strings.Join(c.drivers, ", ") + " on node " + c.node + ". "
		switch node := e.nodes[c.node]; {
		case node != nil && slices.ContainsFunc(node.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnreachable }):
			f.Cause += "That node is unreachable."
			f.Fix = []Step{{Text: "Bring the node back. Forcing the pod away risks two writers on one volume."}}
		case c.running:
			f.Cause += "Its containers have not stopped."
			f.Fix = []Step{{Text: "Look at the kubelet and the container runtime on that node."}}
		default:
			f.Cause += "Usually a volume is still mounted, lacks its vol_data.json, or holds files that were written to the node's disk."
			f.Fix = []Step{{
				"See which, from here, with no SSH. It only shows its plan until you add --yes:",
				e.onNode("node", "repair", "--remote", "--pod="+c.ref.path()),
			}}
		}
		e.add(f)
	}
}
