package doctor

import (
	"context"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

func (g *gatherer) readWorkloads(ctx context.Context) {
	add := func(kind string, meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, w workload) bool {
		w.Object, w.ref = &tailor.Object{Kind: kind, Meta: meta, Template: template}, Ref{kind, meta.Namespace, meta.Name}
		if meta.DeletionTimestamp != nil {
			return false
		}
		usesInTree := g.addInTreeUser(w.ref, &template.Spec)
		if !w.HasKeys() && !w.isPlugin() && !w.isCompanion() {
			return usesInTree
		}
		w.Meta, w.Template = meta.DeepCopy(), template.DeepCopy()
		g.workloads, g.workloadNamed[w.ref] = append(g.workloads, &w), &w
		return true
	}
	list(ctx, g, query{resource: "daemonsets", namespace: g.Namespace}, func(ds *appsv1.DaemonSet) bool {
		onDelete := ds.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
		return add("DaemonSet", &ds.ObjectMeta, &ds.Spec.Template, workload{
			selector: ds.Spec.Selector, onDelete: onDelete,
			hasNoPod:   ds.Status.DesiredNumberScheduled > 0 && ds.Status.CurrentNumberScheduled+ds.Status.NumberReady == 0 && g.now.Sub(ds.CreationTimestamp.Time) >= patience,
			short:      ds.Status.CurrentNumberScheduled < ds.Status.DesiredNumberScheduled || ds.Status.ObservedGeneration == 0,
			rollingOut: ds.Status.UpdatedNumberScheduled < ds.Status.DesiredNumberScheduled || ds.Status.ObservedGeneration < ds.Generation,
		})
	})
	list(ctx, g, query{resource: "deployments", namespace: g.Namespace}, func(d *appsv1.Deployment) bool {
		short := d.Status.UpdatedReplicas < ptr.Deref(d.Spec.Replicas, 1)
		for _, condition := range d.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				g.failedCreate[Ref{"Deployment", d.Namespace, d.Name}] = condition.Message
			}
		}
		return add("Deployment", &d.ObjectMeta, &d.Spec.Template, workload{
			scaledToZero: ptr.Deref(d.Spec.Replicas, 1) == 0, selector: d.Spec.Selector, short: short, rollingOut: short || d.Status.UpdatedReplicas < d.Status.Replicas || d.Status.ObservedGeneration < d.Generation,
		})
	})
	list(ctx, g, query{resource: "statefulsets", namespace: g.Namespace}, func(s *appsv1.StatefulSet) bool {
		return add("StatefulSet", &s.ObjectMeta, &s.Spec.Template, workload{
			scaledToZero: ptr.Deref(s.Spec.Replicas, 1) == 0, selector: s.Spec.Selector, short: s.Status.Replicas < ptr.Deref(s.Spec.Replicas, 1),
			onDelete:   s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
			rollingOut: s.Status.UpdatedReplicas < ptr.Deref(s.Spec.Replicas, 1) || s.Status.ObservedGeneration < s.Generation,
		})
	})
	if g.UpgradeTo != nil {
		list(ctx, g, query{resource: "cronjobs", namespace: g.Namespace}, func(job *batchv1.CronJob) bool {
			return g.addInTreeUser(Ref{"CronJob", job.Namespace, job.Name}, &job.Spec.JobTemplate.Spec.Template.Spec)
		})
	}
	for _, w := range g.workloads {
		if w.Kind == "Deployment" || len(rules.Registrations(w.pod())) == 0 {
			continue
		}
		list(ctx, g, query{resource: "controllerrevisions", namespace: w.ref.Namespace, labels: w.labelSelector()}, func(revision *appsv1.ControllerRevision) bool {
			if !metav1.IsControlledBy(revision, w.Meta) {
				return false
			}
			w.revisions = append(w.revisions, revision)
			return true
		})
	}
}

// workloadOf returns a pod's controller, if that matters. Where files lack its kind, a driver's pod stands in for its template.
func (g *gatherer) workloadOf(pod *corev1.Pod) *workload {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil {
		return nil
	}
	ref := controllerOf(owner.Kind, pod.Namespace, owner.Name)
	if g.workloadNamed[ref] == nil && !g.source.isComplete() && !g.saw(strings.ToLower(ref.Kind)+"s") && rules.IsDriver(&pod.Spec) {
		template := &corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Annotations: pod.Annotations}, Spec: *pod.Spec.DeepCopy()}
		template.Spec.NodeName, template.Spec.Affinity = "", nil
		w := &workload{ref: ref, Object: &tailor.Object{Kind: ref.Kind, Meta: &metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name}, Template: template}}
		g.workloads, g.workloadNamed[ref] = append(g.workloads, w), w
	}
	return g.workloadNamed[ref]
}

// labelSelector is empty for a selector that a file has spoilt.
func (w *workload) labelSelector() string {
	selector, err := metav1.LabelSelectorAsSelector(w.selector)
	if err != nil {
		return ""
	}
	return selector.String()
}

// isPlugin reports whether a workload is part of a CSI driver, or another kubelet plugin.
func (w *workload) isPlugin() bool {
	return rules.IsDriver(w.pod()) || cluster.CoveredByNamespace(w.pod())
}

// isCompanion reports whether a workload uses the stock directory, or installs a driver that will.
func (w *workload) isCompanion() bool {
	return isDeployer(w.pod()) || slices.ContainsFunc(w.pod().Volumes, func(v corev1.Volume) bool { return v.HostPath != nil && rules.FollowsRoot(v.HostPath.Path) })
}

// authorOf returns the object that a pod's volumes are written in.
func authorOf(pod *corev1.Pod) Ref {
	switch owner := metav1.GetControllerOfNoCopy(pod); {
	case owner == nil:
		return Ref{"Pod", pod.Namespace, pod.Name}
	case pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] != "":
		return controllerOf(owner.Kind, pod.Namespace, owner.Name)
	default:
		return Ref{owner.Kind, pod.Namespace, owner.Name}
	}
}

func (g *gatherer) addInTreeUser(ref Ref, pod *corev1.PodSpec) (isNew bool) {
	for i := range pod.Volumes {
		if user := (inTreeUser{ref, inlinePlugin(&pod.Volumes[i].VolumeSource)}); user.plugin != nil && !g.hasInTreeUser[user] {
			g.inTreeUsers, g.hasInTreeUser[user], isNew = append(g.inTreeUsers, user), true, true
		}
	}
	return isNew
}

// controllerOf names a pod's controller, taking a ReplicaSet for its Deployment.
func controllerOf(kind, namespace, name string) Ref {
	if i := strings.LastIndexByte(name, '-'); kind == "ReplicaSet" && i > 0 {
		return Ref{"Deployment", namespace, name[:i]}
	}
	return Ref{kind, namespace, name}
}
