package rules

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// driverException says where a driver needs more, or less, than a moved prefix.
// The rows come from reading each driver's source; none of them was run.
type driverException struct {
	// dirs are the names, or with a leading dot the suffixes, of the driver's
	// plugin directory. Images are not used: mirrors rename them, and a new
	// image must not change the decision.
	dirs []string

	// rootEnv is a variable to set to the root in the containers rootEnvIn.
	rootEnv   string
	rootEnvIn []string

	// A container that sets translatorEnv maps host paths to its own, so its
	// mounts and the variables containerSideEnv stay.
	translatorEnv    string
	containerSideEnv []string

	keepStockMounts bool

	// builtIn warns of a feature that has the stock path compiled in, unless a
	// container has the flag or variable builtInOverride, or stock mounts are
	// kept and keepingHelps.
	builtIn         string
	builtInOverride string
	keepingHelps    bool
}

const keepAdvice = `; if you use it, set csi-tailor.io/keep-stock-mounts: "true"`

var driverExceptions = []driverException{
	{dirs: []string{".csi.alibabacloud.com"}, rootEnv: "KUBELET_ROOT_DIR", rootEnvIn: []string{"init", "csi-plugin"}},
	{
		dirs: []string{"s3.csi.aws.com"}, translatorEnv: "HOST_KUBELET_PATH",
		containerSideEnv: []string{"CSI_ENDPOINT", "CONTAINER_KUBELET_PATH", "HOST_PLUGIN_DIR"},
	},
	{dirs: []string{"storageos", "csi.storageos.com"}, keepStockMounts: true},
	{
		dirs: []string{"ru.yandex.s3.csi"}, builtInOverride: "PLUGIN_DIR",
		builtIn: "this driver starts geesefs on the node from the stock path; set PLUGIN_DIR unless " + StockRoot + " links to the root",
	},
	{
		dirs:    []string{"file.csi.azure.com"},
		builtIn: "OAuth tokens and Kerberos use the stock path, and need it to link to the root on the node" + keepAdvice, keepingHelps: true,
	},
	{
		dirs:    []string{"blob.csi.azure.com"},
		builtIn: "workload identity uses the stock path, and needs it to link to the root on the node" + keepAdvice, keepingHelps: true,
	},
	{
		dirs: []string{"smb.csi.k8s.io"}, builtInOverride: "krb5-cache-directory",
		builtIn: "Kerberos has the stock path built in" + keepAdvice, keepingHelps: true,
	},
	{dirs: []string{"csi-powerstore.dellemc.com"}, builtIn: "the inline volume feature has the stock path built in" + keepAdvice, keepingHelps: true},
	{dirs: []string{"csi-hostpath", "hostpath.csi.k8s.io"}, builtIn: "the volume health check has the stock path built in" + keepAdvice, keepingHelps: true},
	{dirs: []string{"local.csi.aliyun.com"}, builtIn: "orphan clean-up has the stock path built in" + keepAdvice, keepingHelps: true},
	{
		dirs: []string{"rbd.csi.ceph.com", ".rbd.csi.ceph.com"}, builtInOverride: "stagingpath",
		builtIn: "the rbd healer defaults to the stock path; pass --stagingpath",
	},
}

func exceptionFor(hostPaths map[string]string, pod *corev1.PodSpec) driverException {
	var names []string
	for hostPath := range maps.Values(hostPaths) {
		names = append(names, pluginDirName(hostPath))
	}
	for _, r := range Registrations(pod) {
		names = append(names, r.Driver)
	}
	for _, exception := range driverExceptions {
		for _, dir := range exception.dirs {
			if slices.ContainsFunc(names, func(name string) bool { return name == dir || dir[0] == '.' && strings.HasSuffix(name, dir) }) {
				return exception
			}
		}
	}
	return driverException{}
}

func (d driverException) translatesIn(c *corev1.Container) bool {
	return d.translatorEnv != "" && hasEnv(c, d.translatorEnv)
}

// needsRootEnv also knows a renamed plugin container, by its shared mount of the pods' directory.
func (d driverException) needsRootEnv(c *corev1.Container, root string) bool {
	return slices.Contains(d.rootEnvIn, c.Name) || slices.ContainsFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool {
		return exposureOf(mount, "").propagation == corev1.MountPropagationBidirectional && strings.TrimSuffix(mount.MountPath, "/") == root
	})
}

func (m *move) warnOfBuiltInPaths() {
	d := m.driver
	if d.builtIn == "" || d.keepingHelps && m.keepStock {
		return
	}
	for c := range Containers(m.after) {
		if d.builtInOverride == "" {
			break
		}
		if value, _ := flagValue(c, d.builtInOverride); value != "" || hasEnv(c, d.builtInOverride) {
			return
		}
	}
	m.plan.warn(KubeletRoot, Field{}, Advice, d.builtIn)
}
