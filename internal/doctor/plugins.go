package doctor

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/csi-tailor/csi-tailor/rules"
)

// plugin is a node plugin with the drivers that it registers. The manifest
// gives only an estimate, so a name counts as known where the cluster has it too.
type plugin struct {
	*workload
	known, estimated []string
	podOn            map[string]*workloadPod
}

func (p plugin) names() []string { return slices.Concat(p.known, p.estimated) }

func pluginsOf(s *snapshot) (plugins []plugin) {
	for _, w := range s.workloads {
		p := plugin{workload: w, podOn: map[string]*workloadPod{}}
		for _, r := range rules.Registrations(w.pod()) {
			if name, installed := r.Name(w.pod(), s.facts); installed && !slices.Contains(p.known, name) {
				p.known = append(p.known, name)
			} else {
				p.estimated = append(p.estimated, name)
			}
		}
		for _, pod := range w.pods {
			p.podOn[pod.node] = pod
		}
		if len(p.names()) > 0 {
			plugins = append(plugins, p)
		}
	}
	return plugins
}

// isClaimed reports whether some node plugin is known to register a driver.
func (e *examination) isClaimed(driver string) bool {
	return slices.ContainsFunc(e.plugins, func(p plugin) bool { return slices.Contains(p.known, driver) })
}

// mayBe reports whether a plugin could be a driver that it does not name. A directory with a dot in its name is called after its driver.
func (e *examination) mayBe(p plugin, driver string) bool {
	return !e.isClaimed(driver) && slices.ContainsFunc(p.estimated, func(dir string) bool { return !strings.Contains(dir, ".") })
}

// pluginsFor returns a driver's node plugins, or else the only one that may be its.
func (e *examination) pluginsFor(driver string) []plugin {
	plugins := filter(e.plugins, func(p plugin) bool { return slices.Contains(p.names(), driver) })
	if maybe := filter(e.plugins, func(p plugin) bool { return e.mayBe(p, driver) }); len(plugins) == 0 && len(maybe) == 1 && driver != "" {
		return maybe
	}
	return plugins
}

// registeredBy returns the drivers on a node that are, or for all we know may be, a plugin's.
func (e *examination) registeredBy(p plugin, node string) (names []string) {
	for _, driver := range e.inventory.Registered[node] {
		if slices.Contains(p.known, driver.Name) || len(p.estimated) > 0 && !e.isClaimed(driver.Name) {
			names = append(names, driver.Name)
		}
	}
	return names
}

func (e *examination) isRegistered(driver, node string) bool {
	return slices.ContainsFunc(e.inventory.Registered[node], func(d storagev1.CSINodeDriver) bool { return d.Name == driver })
}

func (e *examination) isRegisteredAnywhere(driver string) bool {
	for node := range e.inventory.Registered {
		if e.isRegistered(driver, node) {
			return true
		}
	}
	return false
}

// controllersFor returns the workloads that seem to run a driver's provisioner or attacher.
func (e *examination) controllersFor(driver string) []*workload {
	plugins := e.pluginsFor(driver)
	return filter(e.workloads, func(w *workload) bool {
		isPlugin := slices.ContainsFunc(plugins, func(p plugin) bool { return p.workload == w })
		switch {
		case !rules.IsDriver(w.pod()) || driver == "":
			return false
		case len(rules.Registrations(w.pod())) > 0:
			return isPlugin && (w.runs(provisioner) || w.runs(attacher))
		}
		for _, value := range rules.Strings(w.pod()) {
			if strings.Contains(*value, driver) {
				return true
			}
		}
		neighbours := filter(e.plugins, func(p plugin) bool { return p.ref.Namespace == w.ref.Namespace })
		return slices.ContainsFunc(plugins, func(p plugin) bool {
			return p.ref.Namespace == w.ref.Namespace && (len(neighbours) == 1 || slices.ContainsFunc(ownImages(p.pod()), func(image string) bool { return slices.Contains(ownImages(w.pod()), image) }))
		})
	})
}

// The sidecars that a claim or a pod can wait for.
const provisioner, attacher = "provisioner", "attacher"

func (w *workload) runs(sidecar string) bool {
	return slices.ContainsFunc(w.pod().Containers, func(c corev1.Container) bool { return strings.Contains(c.Name+c.Image, sidecar) })
}

// controllersWith prefers those that run a sidecar: some drivers give each a workload of its own.
func (e *examination) controllersWith(driver, sidecar string) []*workload {
	controllers := e.controllersFor(driver)
	if with := filter(controllers, func(w *workload) bool { return w.runs(sidecar) }); len(with) > 0 {
		return with
	}
	return controllers
}

// ownImages leaves out the sidecars, which all drivers share.
func ownImages(pod *corev1.PodSpec) (images []string) {
	for _, c := range pod.Containers {
		name, _, _ := strings.Cut(path.Base(c.Image), ":")
		if !slices.Contains([]string{"livenessprobe", "csi-node-driver-registrar", "kube-rbac-proxy"}, name) {
			images = append(images, name)
		}
	}
	return images
}

// whyNotOn says what keeps a pod off a node, if anything.
func whyNotOn(pod *corev1.PodSpec, node rules.Node) string {
	for _, key := range slices.Sorted(maps.Keys(pod.NodeSelector)) {
		if value, has := node.Labels[key]; !has || value != pod.NodeSelector[key] {
			return fmt.Sprintf("its nodeSelector asks for %s=%s", key, pod.NodeSelector[key])
		}
	}
	if matches, _ := nodeaffinity.NewRequiredNodeAffinity(nil, pod.Affinity).Match(asNode(node)); !matches {
		return "its node affinity excludes it"
	}
	for _, taint := range node.Taints {
		// The DaemonSet controller adds tolerations for a node's conditions.
		tolerated := taint.Effect == corev1.TaintEffectPreferNoSchedule || strings.HasPrefix(taint.Key, "node.kubernetes.io/")
		if !tolerated && !slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, false) }) {
			return "it does not tolerate the taint " + taint.ToString()
		}
	}
	return ""
}

func asNode(node rules.Node) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node.Name, Labels: node.Labels}}
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
