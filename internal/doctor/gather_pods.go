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
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/rules"
)

// readPods adds the workloads' pods, and those consumers that are wanted.
func (g *gatherer) readPods(ctx context.Context, q query, wanted func(*consumer) bool) {
	q.resource = "pods"
	list(ctx, g, q, func(pod *corev1.Pod) (needed bool) {
		ref, owner := Ref{"Pod", pod.Namespace, pod.Name}, metav1.GetControllerOfNoCopy(pod)
		if owner == nil {
			needed = !hasEnded(pod) && g.addInTreeUser(ref, &pod.Spec)
		} else if w := g.workloadNamed[controllerOf(owner.Kind, pod.Namespace, owner.Name)]; w != nil && pod.DeletionTimestamp == nil && !g.hasPod[ref] {
			g.hasPod[ref] = true
			w.pods, needed = append(w.pods, g.newWorkloadPod(pod)), true
		}
		if volumes := g.volumesOf(pod); len(volumes) > 0 {
			if c := g.newConsumer(pod, volumes); wanted(c) {
				g.addConsumer(c)
				return true
			}
		}
		return needed
	})
}

func (g *gatherer) addConsumer(c *consumer) {
	g.consumers = append(g.consumers, c)
	for _, v := range c.volumes {
		if v.claim != nil {
			v.claim.consumers = append(v.claim.consumers, c)
		}
	}
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return pod.Status.Conditions[i]
	}
	return corev1.PodCondition{}
}

func statusesOf(pod *corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}

// waitingSince returns when a pod came to its node, or else when it found none.
func (g *gatherer) waitingSince(pod *corev1.Pod) time.Time {
	return g.orNow(ptr.Deref(pod.Status.StartTime, metav1.Time{}).Time, conditionOf(pod, corev1.PodScheduled).LastTransitionTime.Time, pod.CreationTimestamp.Time)
}

func (g *gatherer) newWorkloadPod(pod *corev1.Pod) *workloadPod {
	p := &workloadPod{
		waiter: waiter{ref: Ref{"Pod", pod.Namespace, pod.Name}, uid: pod.UID},
		node:   pod.Spec.NodeName, revision: pod.Labels[appsv1.ControllerRevisionHashLabelKey], created: pod.CreationTimestamp.Time,
	}
	for _, status := range statusesOf(pod) {
		p.reported = true
		if failure, failed := failureOf(status); failed {
			p.failures = append(p.failures, failure)
		}
	}
	ready := conditionOf(pod, corev1.PodReady)
	if ready.Status == corev1.ConditionTrue || hasEnded(pod) || ready.Status == "" && pod.Status.Phase == corev1.PodRunning && len(p.failures) == 0 {
		return p
	}
	p.since = g.orNow(ready.LastTransitionTime.Time, g.waitingSince(pod))
	// A container that keeps failing makes its pod ready for a moment each time.
	if slices.ContainsFunc(statusesOf(pod), func(s corev1.ContainerStatus) bool { return !s.Ready && s.RestartCount >= 3 && s.State.Running == nil }) {
		p.since = g.waitingSince(pod)
	}
	if p.node == "" {
		p.unscheduled = conditionOf(pod, corev1.PodScheduled).Message
	}
	return p
}

func failureOf(status corev1.ContainerStatus) (_ containerFailure, failed bool) {
	f := containerFailure{container: status.Name, image: status.Image}
	ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated, &corev1.ContainerStateTerminated{})
	switch waiting := status.State.Waiting; {
	case waiting == nil || waiting.Reason == "CrashLoopBackOff" && ended.Reason != "":
		f.reason, f.message = ended.Reason, ended.Message
		return f, status.State.Running == nil && (waiting != nil || ended.ExitCode != 0)
	default:
		f.reason, f.message = waiting.Reason, waiting.Message
		return f, waiting.Message != "" || waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing"
	}
}

func (g *gatherer) volumesOf(pod *corev1.Pod) (volumes []podVolume) {
	for i := range pod.Spec.Volumes {
		from := &pod.Spec.Volumes[i]
		v := podVolume{name: from.Name}
		switch plugin := inlinePlugin(&from.VolumeSource); {
		case from.CSI != nil:
			v.volume, v.readOnly = &volume{driver: from.CSI.Driver}, ptr.Deref(from.CSI.ReadOnly, false)
		case from.PersistentVolumeClaim != nil:
			v.claimName, v.readOnly = from.PersistentVolumeClaim.ClaimName, from.PersistentVolumeClaim.ReadOnly
		case from.Ephemeral != nil:
			v.claimName = ephemeral.VolumeClaimName(pod, from)
		case plugin != nil:
			v.volume = &volume{driver: plugin.driver, inTree: plugin}
		case from.NFS != nil || from.ISCSI != nil || from.FC != nil:
			v.volume = &volume{}
		default:
			continue
		}
		v.readOnly = v.readOnly || onlyMountedReadOnly(&pod.Spec, from.Name)
		volumes = append(volumes, g.resolve(pod.Namespace, v))
	}
	return volumes
}

// resolve follows a pod's volume to its claim and PersistentVolume, as far as those have been read.
func (g *gatherer) resolve(namespace string, v podVolume) podVolume {
	if v.claimName == "" {
		return v
	}
	v.claim, v.volume = g.claimNamed[Ref{claimKind, namespace, v.claimName}], unknownVolume
	if v.claim != nil && v.claim.volumeName != "" {
		v.volume = cmp.Or(g.volumes[v.claim.volumeName], &volume{volumeName: v.claim.volumeName})
	}
	return v
}

var unknownVolume = &volume{}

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

func (g *gatherer) newConsumer(pod *corev1.Pod, volumes []podVolume) *consumer {
	c := &consumer{waiter: waiter{ref: Ref{"Pod", pod.Namespace, pod.Name}, uid: pod.UID}, node: pod.Spec.NodeName, volumes: volumes, finished: hasEnded(pod)}
	c.running = slices.ContainsFunc(pod.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	if pod.Status.Phase != corev1.PodPending && c.node != "" {
		c.mounted = cmp.Or(pod.Status.StartTime, &pod.CreationTimestamp).Time
	}
	// A pod may wait long for its volumes. Its sandbox comes after them, and then its first container, which still shows once it has stopped.
	statuses, sandbox := statusesOf(pod), conditionOf(pod, corev1.PodReadyToStartContainers)
	if sandbox.Status == corev1.ConditionTrue {
		c.mounted = sandbox.LastTransitionTime.Time
	} else if len(statuses) > 0 && statuses[0].RestartCount == 0 && statuses[0].State.Terminated != nil && statuses[0].State.Terminated.StartedAt.After(c.mounted) {
		c.mounted = statuses[0].State.Terminated.StartedAt.Time
	}
	if pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0 {
		c.due = pod.DeletionTimestamp.Time
	}

	// Whatever else a container is doing or waiting for comes after the mounts.
	pastMounts := sandbox.Status == corev1.ConditionTrue || c.running
	for _, status := range statuses {
		waiting := ptr.Deref(status.State.Waiting, corev1.ContainerStateWaiting{})
		pastMounts = pastMounts || sandbox.Status == "" && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing"
		if strings.Contains(waiting.Message, "subPath") {
			c.subPathError = waiting.Message
		}
	}
	// After a reboot a pod stays Running while it waits for its volumes again.
	mayWait := pod.Status.Phase == corev1.PodPending || pod.Status.Phase == corev1.PodRunning && sandbox.Status == corev1.ConditionFalse
	scheduled := conditionOf(pod, corev1.PodScheduled)
	if pod.DeletionTimestamp == nil && (mayWait && !pastMounts || c.subPathError != "") && scheduled.Reason != corev1.PodReasonSchedulingGated {
		if c.since = g.waitingSince(pod); pod.Status.Phase == corev1.PodRunning {
			c.since = g.orNow(sandbox.LastTransitionTime.Time)
		}
		if c.node == "" {
			c.unscheduled = scheduled.Message
		}
	}
	return c
}
