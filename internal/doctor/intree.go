package doctor

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"
)

// inTreePlugin is a kind of volume that Kubernetes no longer serves itself. The rows come from reading its source.
type inTreePlugin struct {
	// field is its name in a PersistentVolume or a pod, and provisioner that of its classes.
	field, provisioner string
	// until is the minor release from which it needs its driver, or with none stops working.
	until uint
	// driver serves it through migration. Where there is none, successor says what to use instead.
	driver, successor string

	persistent func(*corev1.PersistentVolumeSource) bool
	inline     func(*corev1.VolumeSource) bool
}

func (p *inTreePlugin) endsBy(v *version.Version) bool {
	return v != nil && v.AtLeast(version.MajorMinor(1, p.until))
}

type (
	pv     = corev1.PersistentVolumeSource
	inline = corev1.VolumeSource
)

var inTreePlugins = []*inTreePlugin{
	{
		field: "cinder", provisioner: "kubernetes.io/cinder", until: 21, driver: "cinder.csi.openstack.org",
		persistent: func(s *pv) bool { return s.Cinder != nil }, inline: func(s *inline) bool { return s.Cinder != nil },
	},
	{
		field: "awsElasticBlockStore", provisioner: "kubernetes.io/aws-ebs", until: 23, driver: "ebs.csi.aws.com",
		persistent: func(s *pv) bool { return s.AWSElasticBlockStore != nil }, inline: func(s *inline) bool { return s.AWSElasticBlockStore != nil },
	},
	{
		field: "gcePersistentDisk", provisioner: "kubernetes.io/gce-pd", until: 23, driver: "pd.csi.storage.gke.io",
		persistent: func(s *pv) bool { return s.GCEPersistentDisk != nil }, inline: func(s *inline) bool { return s.GCEPersistentDisk != nil },
	},
	{
		field: "azureDisk", provisioner: "kubernetes.io/azure-disk", until: 23, driver: "disk.csi.azure.com",
		persistent: func(s *pv) bool { return s.AzureDisk != nil }, inline: func(s *inline) bool { return s.AzureDisk != nil },
	},
	{
		field: "azureFile", provisioner: "kubernetes.io/azure-file", until: 24, driver: "file.csi.azure.com",
		persistent: func(s *pv) bool { return s.AzureFile != nil }, inline: func(s *inline) bool { return s.AzureFile != nil },
	},
	{
		field: "vsphereVolume", provisioner: "kubernetes.io/vsphere-volume", until: 25, driver: "csi.vsphere.vmware.com",
		persistent: func(s *pv) bool { return s.VsphereVolume != nil }, inline: func(s *inline) bool { return s.VsphereVolume != nil },
	},
	{
		field: "portworxVolume", provisioner: "kubernetes.io/portworx-volume", until: 31, driver: "pxd.portworx.com",
		persistent: func(s *pv) bool { return s.PortworxVolume != nil }, inline: func(s *inline) bool { return s.PortworxVolume != nil },
	},
	{
		field: "photonPersistentDisk", provisioner: "kubernetes.io/photon-pd", until: 16, successor: "another storage system",
		persistent: func(s *pv) bool { return s.PhotonPersistentDisk != nil }, inline: func(s *inline) bool { return s.PhotonPersistentDisk != nil },
	},
	{
		field: "scaleIO", provisioner: "kubernetes.io/scaleio", until: 22, successor: "Dell's PowerFlex CSI driver",
		persistent: func(s *pv) bool { return s.ScaleIO != nil }, inline: func(s *inline) bool { return s.ScaleIO != nil },
	},
	{
		field: "storageos", provisioner: "kubernetes.io/storageos", until: 25, successor: "StorageOS's CSI driver",
		persistent: func(s *pv) bool { return s.StorageOS != nil }, inline: func(s *inline) bool { return s.StorageOS != nil },
	},
	{
		field: "quobyte", provisioner: "kubernetes.io/quobyte", until: 25, successor: "Quobyte's CSI driver",
		persistent: func(s *pv) bool { return s.Quobyte != nil }, inline: func(s *inline) bool { return s.Quobyte != nil },
	},
	{
		field: "flocker", provisioner: "kubernetes.io/flocker", until: 25, successor: "another storage system",
		persistent: func(s *pv) bool { return s.Flocker != nil }, inline: func(s *inline) bool { return s.Flocker != nil },
	},
	{
		field: "glusterfs", provisioner: "kubernetes.io/glusterfs", until: 26, successor: "a Gluster CSI driver, or NFS",
		persistent: func(s *pv) bool { return s.Glusterfs != nil }, inline: func(s *inline) bool { return s.Glusterfs != nil },
	},
	{
		field: "rbd", provisioner: "kubernetes.io/rbd", until: 31, successor: "rbd.csi.ceph.com",
		persistent: func(s *pv) bool { return s.RBD != nil }, inline: func(s *inline) bool { return s.RBD != nil },
	},
	{
		field: "cephfs", provisioner: "kubernetes.io/cephfs", until: 31, successor: "cephfs.csi.ceph.com",
		persistent: func(s *pv) bool { return s.CephFS != nil }, inline: func(s *inline) bool { return s.CephFS != nil },
	},
	{
		field: "gitRepo", until: 33, successor: "an init container that clones into an emptyDir",
		persistent: func(*pv) bool { return false }, inline: func(s *inline) bool { return s.GitRepo != nil },
	},
}

func findPlugin(matches func(*inTreePlugin) bool) *inTreePlugin {
	if i := slices.IndexFunc(inTreePlugins, matches); i >= 0 {
		return inTreePlugins[i]
	}
	return nil
}

func persistentPlugin(s *pv) *inTreePlugin {
	return findPlugin(func(p *inTreePlugin) bool { return p.persistent(s) })
}
func inlinePlugin(s *inline) *inTreePlugin {
	return findPlugin(func(p *inTreePlugin) bool { return p.inline(s) })
}

func classPlugin(provisioner string) *inTreePlugin {
	// This external provisioner makes in-tree volumes.
	if provisioner == "ceph.com/cephfs" {
		provisioner = "kubernetes.io/cephfs"
	}
	return findPlugin(func(p *inTreePlugin) bool { return p.provisioner == provisioner && provisioner != "" })
}
