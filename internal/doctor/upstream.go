package doctor

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// driverNames holds the upstream drivers whose plugin directory is not called as they are.
var driverNames = map[string]string{
	"cert-manager-csi-driver":        "csi.cert-manager.io",
	"cert-manager-csi-driver-spiffe": "spiffe.csi.cert-manager.io",
	"csi-hostpath":                   "hostpath.csi.k8s.io",
	"csi-nfsplugin":                  "nfs.csi.k8s.io",
	"csi-secrets-store":              "secrets-store.csi.k8s.io",
	"io.openebs.mayastor":            "io.openebs.csi-mayastor",
	"lvm-localpv":                    "local.csi.openebs.io",
	"rawfile-csi":                    "rawfile.csi.openebs.io",
	"storageos":                      "csi.storageos.com",
	"zfs-localpv":                    "zfs.csi.openebs.io",
}

// chartValues holds each upstream chart's own value for the root, by the driver's plugin directory.
var chartValues = map[string]string{
	"diskplugin.csi.alibabacloud.com": "deploy.kubeletRootDir=%s",
	"ebs.csi.aws.com":                 "node.kubeletPath=%s",
	"efs.csi.aws.com":                 "node.kubeletPath=%s",
	"s3.csi.aws.com":                  "node.kubeletPath=%s",
	"blob.csi.azure.com":              "linux.kubelet=%s",
	"disk.csi.azure.com":              "linux.kubelet=%s",
	"file.csi.azure.com":              "linux.kubelet=%s",
	"smb.csi.k8s.io":                  "linux.kubelet=%s",
	"cephfs.csi.ceph.com":             "kubeletDir=%s",
	"rbd.csi.ceph.com":                "kubeletDir=%s",
	"csi-nfsplugin":                   "kubeletDir=%s",
	"csi.juicefs.com":                 "kubeletDir=%s",
	"listeners.stackable.tech":        "kubeletDir=%s",
	"secrets.stackable.tech":          "csiNodeDriver.kubeletDir=%s (older charts differ)",
	"cert-manager-csi-driver":         "app.kubeletRootDir=%s",
	"csi-powerstore.dellemc.com":      "kubeletConfigDir=%s (which misses podmon's paths)",
	"org.democratic-csi":              "node.kubeletHostPath=%s",
	"lvm-localpv":                     "lvmNode.kubeletDir=%s/",
	"zfs-localpv":                     "zfsNode.kubeletDir=%s",
	"io.openebs.mayastor":             "csi.node.kubeletDir=%s",
	"cinder.csi.openstack.org":        "csi.plugin.nodePlugin.kubeletDir=%s",
	"csi-secrets-store":               "linux.kubeletRootDir=%s",
	"csi.spiffe.io":                   "kubeletPath=%s",
	"ru.yandex.s3.csi":                "kubeletPath=%s",
	"topolvm.io":                      "node.kubeletWorkDirectory=%s",
}

func chartValue(pod *corev1.PodSpec, root string) string {
	for _, r := range rules.Registrations(pod) {
		// democratic-csi's users add a suffix of their own.
		if value := cmp.Or(chartValues[r.Driver], chartValues[strings.TrimSuffix(r.Driver, path.Ext(r.Driver))]); value != "" {
			return fmt.Sprintf(value, root)
		}
	}
	return ""
}
