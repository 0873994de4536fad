package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// driver is what we know of an upstream CSI driver, from its source and its chart.
type driver struct {
	// dirs are the names of its plugin directory; one that starts or ends with a
	// dot is a suffix or a prefix. Images are not used: mirrors rename them, and
	// a new image must not change the decision.
	dirs []string
	// name is set where the driver is not called as its directory is.
	name string
	// chartValue is its own chart's setting, with %s for the root.
	chartValue string

	// rootEnv is a variable to set to the root in the containers rootEnvIn.
	rootEnv   string
	rootEnvIn []string

	// A container that sets translatorEnv maps host paths to its own, so its
	// mounts and the variables containerSideEnv stay.
	translatorEnv    string
	containerSideEnv []string

	keepStockMounts bool

	// refusal says why the paths must not move, with %s for the root.
	refusal string

	// builtIn warns of a feature that has the stock path compiled in, unless a
	// container has the flag or variable builtInOverride, or stock mounts are
	// kept and keepingHelps.
	builtIn         string
	builtInOverride string
	keepingHelps    bool
}

const (
	keepAdvice = `; if you use it, set ` + KeepStockMountsKey + `: "true"`
	mountpoint = "s3.csi.aws.com"
)

var drivers = []driver{
	{dirs: []string{".csi.alibabacloud.com"}, chartValue: "deploy.kubeletRootDir=%s", rootEnv: "KUBELET_ROOT_DIR", rootEnvIn: []string{"init", "csi-plugin"}},
	{dirs: []string{"csi.cubefs.com"}, rootEnv: "KUBELET_ROOT_DIR", rootEnvIn: []string{"cfs-driver"}},
	{
		dirs: []string{mountpoint}, chartValue: "node.kubeletPath=%s", translatorEnv: "HOST_KUBELET_PATH",
		containerSideEnv: []string{"CSI_ENDPOINT", "CONTAINER_KUBELET_PATH", "HOST_PLUGIN_DIR"},
	},
	{dirs: []string{"storageos", "csi.storageos.com"}, name: "csi.storageos.com", keepStockMounts: true},
	{
		dirs:    []string{"pxd.portworx.com", "com.openstorage.pxd"},
		refusal: "Portworx's operator makes the storage pods itself, so only a part would move; set KUBELET_DIR to %s in the StorageCluster's spec.env",
	},
	{
		dirs: []string{"ru.yandex.s3.csi"}, chartValue: "kubeletPath=%s", builtInOverride: "PLUGIN_DIR",
		builtIn: "this driver starts geesefs on the node from the stock path; set PLUGIN_DIR unless " + StockRoot + " links to the root",
	},
	{
		dirs: []string{"file.csi.azure.com"}, chartValue: "linux.kubelet=%s",
		builtIn: "OAuth tokens and Kerberos use the stock path, and need it to link to the root on the node" + keepAdvice, keepingHelps: true,
	},
	{
		dirs: []string{"blob.csi.azure.com"}, chartValue: "linux.kubelet=%s",
		builtIn: "workload identity uses the stock path, and needs it to link to the root on the node" + keepAdvice, keepingHelps: true,
	},
	{
		dirs: []string{"smb.csi.k8s.io"}, chartValue: "linux.kubelet=%s", builtInOverride: "krb5-cache-directory",
		builtIn: "Kerberos has the stock path built in" + keepAdvice, keepingHelps: true,
	},
	{
		dirs: []string{"csi-powerstore.dellemc.com"}, chartValue: "kubeletConfigDir=%s (which misses podmon's paths)",
		builtIn: "the inline volume feature has the stock path built in" + keepAdvice, keepingHelps: true,
	},
	{
		dirs: []string{"vxflexos.emc.dell.com"},
		builtIn: "PowerFlex sees another pod's mount only under the stock path, so it may unmount a volume that pods on one node share. " +
			"Its inline volumes have that path built in too" + keepAdvice,
	},
	{
		dirs: []string{"csi.huawei.com"}, builtInOverride: "kubeletRootDir",
		builtIn: "the clean-up of stale devices looks under the stock path; pass the root's parent as --kubeletRootDir, which works only if the root ends in /kubelet",
	},
	{
		dirs: []string{"csi-hostpath", "hostpath.csi.k8s.io"}, name: "hostpath.csi.k8s.io",
		builtIn: "the volume health check has the stock path built in" + keepAdvice, keepingHelps: true,
	},
	{dirs: []string{"local.csi.aliyun.com"}, builtIn: "orphan clean-up has the stock path built in" + keepAdvice, keepingHelps: true},
	{
		dirs: []string{"rbd.csi.ceph.com", ".rbd.csi.ceph.com"}, chartValue: "kubeletDir=%s", builtInOverride: "stagingpath",
		builtIn: "the rbd healer defaults to the stock path; pass --stagingpath",
	},

	{dirs: []string{"ebs.csi.aws.com", "efs.csi.aws.com"}, chartValue: "node.kubeletPath=%s"},
	{dirs: []string{"disk.csi.azure.com"}, chartValue: "linux.kubelet=%s"},
	{dirs: []string{"cephfs.csi.ceph.com", "csi.juicefs.com", "listeners.stackable.tech"}, chartValue: "kubeletDir=%s"},
	{dirs: []string{"secrets.stackable.tech"}, chartValue: "csiNodeDriver.kubeletDir=%s (older charts differ)"},
	{dirs: []string{"org.democratic-csi", "org.democratic-csi."}, chartValue: "node.kubeletHostPath=%s"},
	{dirs: []string{"cinder.csi.openstack.org"}, chartValue: "csi.plugin.nodePlugin.kubeletDir=%s"},
	{dirs: []string{"csi.spiffe.io"}, chartValue: "kubeletPath=%s"},
	{dirs: []string{"topolvm.io"}, chartValue: "node.kubeletWorkDirectory=%s"},
	{dirs: []string{"csi-nfsplugin"}, name: "nfs.csi.k8s.io", chartValue: "kubeletDir=%s"},
	{dirs: []string{"csi-secrets-store"}, name: "secrets-store.csi.k8s.io", chartValue: "linux.kubeletRootDir=%s"},
	{dirs: []string{"cert-manager-csi-driver"}, name: "csi.cert-manager.io", chartValue: "app.kubeletRootDir=%s"},
	{dirs: []string{"cert-manager-csi-driver-spiffe"}, name: "spiffe.csi.cert-manager.io"},
	{dirs: []string{"io.openebs.mayastor"}, name: "io.openebs.csi-mayastor", chartValue: "csi.node.kubeletDir=%s"},
	{dirs: []string{"lvm-localpv"}, name: "local.csi.openebs.io", chartValue: "lvmNode.kubeletDir=%s/"},
	{dirs: []string{"zfs-localpv"}, name: "zfs.csi.openebs.io", chartValue: "zfsNode.kubeletDir=%s"},
	{dirs: []string{"rawfile-csi"}, name: "rawfile.csi.openebs.io"},
}

// driverIn returns the first row that has any of some plugin directories.
func driverIn(names ...string) driver {
	for _, d := range drivers {
		for _, dir := range d.dirs {
			if slices.ContainsFunc(names, func(name string) bool {
				return name == dir || strings.HasPrefix(dir, ".") && strings.HasSuffix(name, dir) || strings.HasSuffix(dir, ".") && strings.HasPrefix(name, dir)
			}) {
				return d
			}
		}
	}
	return driver{}
}

func driverOf(pod *corev1.PodSpec) driver {
	var names []string
	for _, hostPath := range hostPathsOf(pod) {
		names = append(names, pluginDirName(hostPath))
	}
	for _, r := range Registrations(pod) {
		names = append(names, r.Driver)
	}
	return driverIn(names...)
}

// Name returns the best guess at the name that a pod registers, and whether the cluster has a driver of that name.
func (r Registration) Name(pod *corev1.PodSpec, facts *Facts) (name string, installed bool) {
	name = cmp.Or(driverIn(r.Driver).name, r.Driver)
	if _, installed = facts.Drivers[name]; installed {
		return name, true
	}
	// A flag or a variable may give the name, unless that is another registrar's.
	for _, value := range Strings(pod) {
		given := (*value)[strings.LastIndexByte(*value, '=')+1:]
		if _, installed = facts.Drivers[given]; installed && !slices.ContainsFunc(Registrations(pod), func(other Registration) bool { return other.Driver == given }) {
			return given, true
		}
	}
	return name, false
}

// ChartValue returns the setting that gives the driver's own Helm chart a root, where that is known.
func (r Registration) ChartValue(root string) string {
	if value := driverIn(r.Driver).chartValue; value != "" {
		return fmt.Sprintf(value, root)
	}
	return ""
}
