package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

// snapshot is the little that the checks need of a cluster, however large it is.
type snapshot struct {
	inventory    cluster.Inventory
	facts        *rules.Facts
	nodes        map[string]*cluster.Node
	installation *cluster.Installation
	readyCopies  int
	namespaces   map[string]map[string]string
	workloads    []*workload
	classes      []*storagev1.StorageClass
	// pending lists the unbound claims by class.
	pending   map[string][]string
	consumers []consumer
	// failedCreate holds the last reason why a controller could not make a pod.
	failedCreate map[Ref]string
	notChecked   []Gap
}

const webhookDeployment = "the webhook's deployment"

// gaps says what depends on each resource.
var gaps = map[string]string{
	"mutatingwebhookconfigurations": "the webhook's health and overrides",
	"endpointslices":                "whether the webhook has ready pods",
	"nodes":                         "kubelet roots, roles and taints",
	"csinodes":                      "driver registration, misplaced data and missing drivers",
	"csidrivers":                    "missing drivers",
	"namespaces":                    "opt-in by namespace, and Pod Security",
	"daemonsets":                    "drivers that run as DaemonSets",
	"deployments":                   "drivers that run as Deployments",
	"statefulsets":                  "drivers that run as StatefulSets",
	"controllerrevisions":           "pods that predate a driver's fix",
	"storageclasses":                "StorageClasses",
	"persistentvolumes":             "misplaced data and stuck pods",
	"persistentvolumeclaims":        "misplaced data, stuck pods and Pending claims",
	"pods":                          "driver registration, misplaced data and stuck pods",
	"events":                        "quota and Pod Security refusals",
}

func (s *snapshot) saw(resources ...string) bool {
	return !slices.ContainsFunc(s.notChecked, func(gap Gap) bool { return slices.Contains(resources, gap.Resource) })
}

type gatherer struct {
	*snapshot
	Options
	client kubernetes.Interface
	// err is the first failure that is not for lack of permission.
	err error
}

// step reads one resource, with progress if that takes long.
func (g *gatherer) step(resource string, read func(count func()) error) error {
	if g.err != nil {
		return g.err
	}
	every, ending := 5000, "\n"
	if terminal.Is(g.Progress) {
		every, ending = 250, "\x1b[K\r"
		defer fmt.Fprint(g.Progress, "\x1b[K")
	}
	var seen int
	err := read(func() {
		if seen++; seen%every == 0 {
			fmt.Fprintf(g.Progress, "reading %s: %d%s", resource, seen, ending)
		}
	})
	switch {
	case apierrors.IsForbidden(err) && g.saw(resource):
		g.notChecked = append(g.notChecked, Gap{resource, gaps[resource], "no permission to list them"})
	case err != nil && !apierrors.IsForbidden(err):
		g.err = fmt.Errorf("reading %s: %w", resource, err)
	}
	return g.err
}

// list leaves any error in the gatherer.
func list[O, L runtime.Object](ctx context.Context, g *gatherer, resource string, from cluster.Lister[L], options metav1.ListOptions, visit func(O)) {
	_ = g.step(resource, func(count func()) error {
		_, err := cluster.Each(ctx, from, options, func(item O) {
			count()
			visit(item)
		})
		return err
	})
}

func gather(ctx context.Context, client kubernetes.Interface, options Options) (*snapshot, error) {
	g := &gatherer{Options: options, client: client, snapshot: &snapshot{
		nodes: map[string]*cluster.Node{}, namespaces: map[string]map[string]string{}, pending: map[string][]string{},
		failedCreate: map[Ref]string{}, notChecked: []Gap{},
	}}
	if err := g.readCluster(ctx); err != nil {
		return nil, err
	}
	g.readWorkloads(ctx)
	g.readPods(ctx)
	list(ctx, g, "storageclasses", client.StorageV1().StorageClasses(), metav1.ListOptions{}, func(class *storagev1.StorageClass) {
		g.classes = append(g.classes, class)
	})
	list(ctx, g, "events", client.CoreV1().Events(g.Namespace), metav1.ListOptions{FieldSelector: "reason=FailedCreate"}, func(event *corev1.Event) {
		g.failedCreate[controllerOf(event.InvolvedObject.Kind, event.Namespace, event.InvolvedObject.Name)] = event.Message
	})
	if g.err == nil && !g.saw("nodes") && !g.saw("daemonsets") && !g.saw("storageclasses") && !g.saw("pods") {
		return nil, errors.New("nothing could be checked: there is no permission to list nodes, daemonsets, pods or storageclasses; try --namespace")
	}
	if g.Namespace != "" {
		g.notChecked = append(g.notChecked, Gap{"other namespaces", "drivers, pods and claims outside " + g.Namespace, "left out by --namespace"})
	}
	return g.snapshot, g.err
}

func (g *gatherer) readCluster(ctx context.Context) error {
	err := g.step("mutatingwebhookconfigurations", func(func()) (err error) {
		g.installation, err = cluster.FindInstallation(ctx, g.client)
		return err
	})
	if err != nil {
		return err
	}
	if g.installation != nil && g.installation.Service != nil {
		service := g.installation.Service
		list(ctx, g, "endpointslices", g.client.DiscoveryV1().EndpointSlices(service.Namespace),
			metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name}, func(slice *discoveryv1.EndpointSlice) {
				for _, endpoint := range slice.Endpoints {
					if ptr.Deref(endpoint.Conditions.Ready, true) {
						g.readyCopies++
					}
				}
			})
	}
	if g.installation != nil && g.installation.Unread != nil && g.Overrides == (cluster.Overrides{}) {
		g.notChecked = append(g.notChecked, Gap{webhookDeployment, "its distro and kubeletRoot values; pass them as flags", "it cannot be read"})
	}
	overrides := cmp.Or(g.Overrides, g.installation.Overrides())
	if g.inventory, err = cluster.Load(ctx, g.client, overrides, g.step); err != nil {
		return err
	}
	g.facts = g.inventory.Facts()
	if !g.saw("csinodes", "csidrivers") {
		g.facts.Drivers = nil
	}
	for i, node := range g.inventory.Nodes {
		g.nodes[node.Name] = &g.inventory.Nodes[i]
	}
	list(ctx, g, "namespaces", g.client.CoreV1().Namespaces(), metav1.ListOptions{}, func(ns *corev1.Namespace) { g.namespaces[ns.Name] = ns.Labels })
	return g.err
}

func (g *gatherer) readWorkloads(ctx context.Context) {
	add := func(kind string, meta *metav1.ObjectMeta, template *corev1.PodTemplateSpec, selector *metav1.LabelSelector, short, onDelete bool) {
		object := &tailor.Object{Kind: kind, Meta: meta, Template: template}
		if meta.DeletionTimestamp == nil && (object.HasKeys() || cluster.CoveredByNamespace(&template.Spec) || rules.IsDriver(&template.Spec) || isSecretsProvider(&template.Spec)) {
			object.Meta, object.Template = meta.DeepCopy(), template.DeepCopy()
			g.workloads = append(g.workloads, &workload{Object: object, ref: Ref{kind, meta.Namespace, meta.Name}, selector: selector, short: short, onDelete: onDelete})
		}
	}
	apps, all := g.client.AppsV1(), metav1.ListOptions{}
	list(ctx, g, "daemonsets", apps.DaemonSets(g.Namespace), all, func(ds *appsv1.DaemonSet) {
		add("DaemonSet", &ds.ObjectMeta, &ds.Spec.Template, ds.Spec.Selector,
			ds.Status.CurrentNumberScheduled < ds.Status.DesiredNumberScheduled || ds.Status.ObservedGeneration == 0, ds.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType)
	})
	list(ctx, g, "deployments", apps.Deployments(g.Namespace), all, func(d *appsv1.Deployment) {
		add("Deployment", &d.ObjectMeta, &d.Spec.Template, d.Spec.Selector, d.Status.UpdatedReplicas < ptr.Deref(d.Spec.Replicas, 1), false)
	})
	list(ctx, g, "statefulsets", apps.StatefulSets(g.Namespace), all, func(s *appsv1.StatefulSet) {
		add("StatefulSet", &s.ObjectMeta, &s.Spec.Template, s.Spec.Selector,
			s.Status.Replicas < ptr.Deref(s.Spec.Replicas, 1), s.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType)
	})
	for _, w := range g.workloads {
		if w.Kind == "Deployment" || len(rules.Registrations(&w.Template.Spec)) == 0 {
			continue
		}
		options := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(w.selector)}
		list(ctx, g, "controllerrevisions", apps.ControllerRevisions(w.ref.Namespace), options, func(revision *appsv1.ControllerRevision) {
			if metav1.IsControlledBy(revision, w.Meta) {
				w.revisions = append(w.revisions, revision)
			}
		})
	}
}

// controllerOf names a pod's controller, taking a ReplicaSet for its Deployment.
func controllerOf(kind, namespace, name string) Ref {
	if i := strings.LastIndexByte(name, '-'); kind == "ReplicaSet" && i > 0 {
		return Ref{"Deployment", namespace, name[:i]}
	}
	return Ref{kind, namespace, name}
}
