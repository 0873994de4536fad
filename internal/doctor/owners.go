package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// operator is a program that writes a driver's workloads. The rows come from reading each one's source.
type operator struct {
	name string
	owns func(*workload) bool
	// setting is how to give it the root, which stands for %[1]s.
	setting string
}

// The first that matches wins: an owner tells more than a label, and a label more than a directory.
var operators = []operator{
	{"ceph-csi-operator", ownedBy("Driver", "csi.ceph.io/"), "set spec.driverSpecDefaults.nodePlugin.kubeletDirPath to %[1]s in its OperatorConfig. Under Rook 1.18 and 1.19, use Rook's csi.kubeletDirPath instead"},
	{"the Trident operator", ownedBy("TridentOrchestrator", ""), "set the TridentOrchestrator's spec.kubeletDir, or its chart's kubeletDir, to %[1]s"},
	{"Piraeus", ownedBy("LinstorCluster", ""), "it has no single setting, so move the paths to %[1]s in the LinstorCluster's spec.csiNode.podTemplate"},
	{"Rook", isRooks, "upgrade its chart with --set csi.kubeletDirPath=%[1]s, or set ROOK_CSI_KUBELET_DIR_PATH in the ConfigMap rook-ceph-operator-config"},
	{"Dell's CSM operator", func(w *workload) bool { return w.Template.Labels["csm"] != "" }, "set KUBELET_CONFIG_DIR to %[1]s in the ContainerStorageModule's spec.driver.common.envs"},
	{"Datashim", func(w *workload) bool {
		return w.Meta.Labels["app.kubernetes.io/name"] == "datashim" || w.Template.Labels["app.kubernetes.io/name"] == "datashim"
	}, "upgrade its chart with --set global.sidecars.kubeletPath=%[1]s"},
	{"Longhorn", func(w *workload) bool { return isDeployer(w.pod()) || registers("driver.longhorn.io")(w) },
		"upgrade its chart with --set csi.kubeletRootDir=%[1]s, which sets KUBELET_ROOT_DIR; then delete any DaemonSet longhorn-csi-plugin, and restart longhorn-driver-deployer"},
	{"tridentctl", registers("csi.trident.netapp.io"), "install it again with --kubelet-dir %[1]s"},
	{"DirectPV", registers("directpv-min-io"), "delete the DaemonSet, and run 'kubectl directpv install' with KUBELET_DIR_PATH=%[1]s"},
	{"Velero", func(w *workload) bool {
		return slices.ContainsFunc(w.pod().Volumes, func(v corev1.Volume) bool { return v.Name == "host-pods" }) && (w.ref.Name == "node-agent" || w.ref.Name == "restic")
	}, "upgrade its chart with --set nodeAgent.podVolumePath=%[1]s/pods,nodeAgent.pluginVolumePath=%[1]s/plugins, or run 'velero install --apply --kubelet-root-dir %[1]s'"},
}

func ownedBy(kind, group string) func(*workload) bool {
	return func(w *workload) bool {
		return slices.ContainsFunc(w.Meta.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Kind == kind && strings.HasPrefix(o.APIVersion, group) })
	}
}

func registers(dir string) func(*workload) bool {
	return func(w *workload) bool {
		return slices.ContainsFunc(rules.Registrations(w.pod()), func(r rules.Registration) bool { return r.Driver == dir })
	}
}

// isRooks must tell Rook's DaemonSets from those of ceph-csi's own manifests, which have the same names.
func isRooks(w *workload) bool {
	marks := w.ref.Namespace
	for _, owner := range w.Meta.OwnerReferences {
		marks += owner.Name
	}
	for _, r := range rules.Registrations(w.pod()) {
		marks += r.Driver
	}
	return (w.ref.Name == "csi-rbdplugin" || w.ref.Name == "csi-cephfsplugin") && strings.Contains(marks, "rook")
}

// isDeployer knows Longhorn's, which names no path but must find the root to create the driver.
func isDeployer(pod *corev1.PodSpec) bool {
	return slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == "longhorn-driver-deployer" })
}

// withOwnSetting puts the cure that needs no csi-tailor before some steps where the workload has an owner, and otherwise after them.
func withOwnSetting(w *workload, root string, steps []Step) []Step {
	if i := slices.IndexFunc(operators, func(o operator) bool { return o.owns(w) }); i >= 0 {
		return slices.Insert(steps, 0, Step{Text: "It belongs to " + operators[i].name + ", whose own setting is the better cure: " + fmt.Sprintf(operators[i].setting, root) + ". Otherwise:"})
	}
	if owner := metav1.GetControllerOfNoCopy(w.Meta); owner != nil {
		return slices.Insert(steps, 0, Step{Text: fmt.Sprintf("It belongs to %s %s, which may have a setting for the kubelet's root, and may remove annotations. "+
			"If it does, label the namespace %s=enforce. Otherwise:", owner.Kind, owner.Name, rules.ModeKey)})
	}
	for _, r := range rules.Registrations(w.pod()) {
		switch value := r.ChartValue(cmp.Or(w.Meta.Labels["helm.sh/chart"], w.Meta.Labels["chart"]), root); {
		case value == "":
		case w.Meta.Labels["app.kubernetes.io/managed-by"] == "Helm" || w.Meta.Annotations["meta.helm.sh/release-name"] != "":
			return slices.Insert(steps, 0, Step{Text: "Its chart's own value is the better cure: upgrade it with --set " + value + ". Otherwise:"})
		default:
			return append(steps, Step{Text: "Or, without csi-tailor, upgrade the driver's chart with --set " + value})
		}
	}
	return steps
}

func managedBy(meta *metav1.ObjectMeta, manager string) bool {
	return slices.ContainsFunc(meta.ManagedFields, func(m metav1.ManagedFieldsEntry) bool { return m.Manager == manager })
}

func isFluxKustomization(meta *metav1.ObjectMeta) bool {
	return meta.Labels["kustomize.toolkit.fluxcd.io/name"] != "" || managedBy(meta, "kustomize-controller")
}

// gitOpsTool names the tool that applies an object from Git, if any.
func gitOpsTool(meta *metav1.ObjectMeta) string {
	switch {
	case isFluxKustomization(meta) || meta.Labels["helm.toolkit.fluxcd.io/name"] != "":
		return "Flux"
	case meta.Annotations["argocd.argoproj.io/tracking-id"] != "" || meta.Labels["argocd.argoproj.io/instance"] != "" || managedBy(meta, "argocd-controller"):
		return "Argo CD"
	}
	return ""
}
