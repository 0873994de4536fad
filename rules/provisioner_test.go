package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"sigs.k8s.io/yaml"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/rules"
)

var drivers = map[string]string{
	"aws-ebs": "ebs.csi.aws.com", "gce-pd": "pd.csi.storage.gke.io", "azure-disk": "disk.csi.azure.com", "azure-file": "file.csi.azure.com",
	"cinder": "cinder.csi.openstack.org", "vsphere-volume": "csi.vsphere.vmware.com", "portworx-volume": "pxd.portworx.com",
}

var abbreviations = strings.NewReplacer("FS:", "csi.storage.k8s.io/fstype:", "ZONE", "topology.kubernetes.io/zone")

func class(t *testing.T, provisioner, parameters, term string) *storagev1.StorageClass {
	c := &storagev1.StorageClass{Provisioner: provisioner}
	if parameters != "" {
		require.NoError(t, yaml.Unmarshal([]byte("{"+abbreviations.Replace(parameters)+"}"), &c.Parameters))
	}
	if term != "" {
		c.AllowedTopologies = make([]corev1.TopologySelectorTerm, 1)
		for expression := range strings.FieldsSeq(abbreviations.Replace(term)) {
			key, values, _ := strings.Cut(expression, "=")
			c.AllowedTopologies[0].MatchLabelExpressions = append(c.AllowedTopologies[0].MatchLabelExpressions,
				corev1.TopologySelectorLabelRequirement{Key: key, Values: strings.Split(values, ",")})
		}
	}
	return c
}

// Updates of a class are in internal/tailor's tests.
func TestProvisioner(t *testing.T) {
	portworx := `repl: "3", fs: xfs`
	for _, use := range []string{"provisioner", "controller-publish", "node-stage", "node-publish", "controller-expand", "node-expand"} {
		portworx += fmt.Sprintf(", csi.storage.k8s.io/%s-secret-name: px, csi.storage.k8s.io/%[1]s-secret-namespace: auth", use)
	}
	const authName = "openstorage.io/auth-secret-name: px"
	for _, c := range []struct{ plugin, in, inTerm, driver, out, outTerm, warning, refusal string }{
		{plugin: "aws-ebs", in: "type: gp2, fsType: xfs", out: "type: gp2, FS: xfs"},
		{plugin: "aws-ebs"},
		{plugin: "aws-ebs", in: `type: gp2, encrypted: "True"`, out: `type: gp2, encrypted: "true"`},
		{plugin: "aws-ebs", in: `type: gp2, encrypted: "yes"`, refusal: "neither true nor false"},
		{plugin: "aws-ebs", in: `type: io1, iopsPerGB: "25"`, out: `type: io1, iopspergb: "25", allowautoiopspergbincrease: "true"`},
		{plugin: "aws-ebs", in: `iopsPerGB: "25", allowAutoIOPSPerGBIncrease: "false"`, out: `iopspergb: "25", allowautoiopspergbincrease: "false"`},
		{plugin: "aws-ebs", in: `type: st1, iopsPerGB: "25"`, out: "type: st1"},
		{plugin: "aws-ebs", in: `iops: "3000", iopsPerGB: "25"`, refusal: "cannot be combined"},
		{plugin: "aws-ebs", in: `type: gp2, zones: "eu-west-1b, eu-west-1a,eu-west-1b"`, out: "type: gp2", outTerm: "ZONE=eu-west-1a,eu-west-1b"},
		{plugin: "aws-ebs", in: `zones: "a,,b"`, refusal: "empty zone"},
		{plugin: "aws-ebs", in: "zone: eu-west-1a, zones: eu-west-1c", refusal: "conflicts with zones"},
		{
			plugin: "aws-ebs", in: "type: gp3, zone: eu-west-1a", driver: "ebs.csi.eks.amazonaws.com",
			out: "type: gp3", outTerm: "ZONE=eu-west-1a eks.amazonaws.com/compute-type=auto",
		},
		{
			plugin: "gce-pd", in: `type: pd-ssd, replication-type: regional-pd, zones: "asia-east1-a,asia-east1-c"`,
			out: "type: pd-ssd, replication-type: regional-pd", outTerm: "topology.gke.io/zone=asia-east1-a,asia-east1-c",
		},
		{plugin: "gce-pd", in: "zone: asia-east1-a", inTerm: "ZONE=asia-east1-a", refusal: "conflicts with allowedTopologies"},
		{plugin: "gce-pd", in: "fsType: xfs, FS: ext4", refusal: "given twice"},
		{plugin: "gce-pd", inTerm: "ZONE=a failure-domain.beta.kubernetes.io/zone=b", refusal: "nothing in common"},
		{
			plugin: "azure-disk", in: "storageaccounttype: Premium_LRS, kind: managed, fsType: XFS",
			out: "storageaccounttype: Premium_LRS, FS: xfs", warning: "ReadOnly",
		},
		{plugin: "azure-disk", in: "kind: Shared", refusal: "only managed disks"},
		{plugin: "azure-disk", in: `zoned: "false"`, refusal: "zonal"},
		{plugin: "azure-disk", in: "skuName: Premium_LRS, storageaccounttype: Standard_LRS", refusal: "synonym"},
		{plugin: "azure-disk", in: "cachingmode: None, location: westus, storageAccount: a", out: "cachingmode: None", warning: "location"},
		{plugin: "azure-disk", in: "cachingmode: None", inTerm: "ZONE=0,1", out: "cachingmode: None", outTerm: "topology.disk.csi.azure.com/zone="},
		{plugin: "azure-file", in: "skuName: Premium_LRS, secretNamespace: shares", out: "skuname: Premium_LRS, secretnamespace: shares"},
		{plugin: "azure-file", in: "skuName: Premium_LRS, fsType: ext4", refusal: "parameters[fsType]"},
		{plugin: "cinder", in: "Type: LUKS, Availability: az2, fsType: xfs", out: "type: LUKS, availability: az2, FS: xfs"},
		{plugin: "vsphere-volume", in: "storagePolicyName: Gold, diskformat: thin, fstype: xfs", out: "storagepolicyname: Gold, FS: xfs"},
		{plugin: "vsphere-volume", in: "datastore: fast01", refusal: "datastoreurl"},
		{plugin: "vsphere-volume", in: "diskformat: thin", refusal: "datastoreurl"},
		{plugin: "vsphere-volume", in: "storagePolicyName: Gold, diskformat: eagerzeroedthick", refusal: "no CSI equivalent"},
		{plugin: "vsphere-volume", in: `storagePolicyName: Gold, diskStripes: "2"`, refusal: "parameters[diskStripes]"},
		{plugin: "portworx-volume", in: `repl: "3", fs: xfs, openstorage.io/auth-secret-namespace: auth, ` + authName, out: portworx},
		{plugin: "portworx-volume", in: authName, refusal: "set both"},
		{plugin: "rbd", in: `monitors: "192.0.2.1:6789", pool: kube`, refusal: "removed in Kubernetes 1.31"},
		{plugin: "cephfs", refusal: "removed"},
		{plugin: "glusterfs", refusal: "removed"},
		{plugin: "storageos", refusal: "removed"},
		{plugin: "quobyte", refusal: "removed"},
		{plugin: "flocker", refusal: "removed"},
		{plugin: "scaleio", refusal: "removed"},
		{plugin: "no-provisioner"},
		{plugin: "host-path"},
	} {
		t.Run(c.plugin+" "+c.in, func(t *testing.T) {
			in := class(t, "kubernetes.io/"+c.plugin, c.in, c.inTerm)
			want := in
			if driver := drivers[c.plugin]; driver != "" && c.refusal == "" {
				if c.driver != "" {
					driver = c.driver
				}
				want = class(t, driver, c.out, c.outTerm)
			}
			got, plan := rules.PlanClass(in, fixture.Facts("managed", drivers[c.plugin], c.driver), rules.ClassOptions{Driver: c.driver})
			assert.Equal(t, want, got)
			if c.refusal+c.warning == "" {
				assert.Empty(t, plan.Notices)
				return
			}
			require.Len(t, plan.Notices, 1)
			assert.Contains(t, plan.Notices[0].String(), c.refusal+c.warning)
			assert.Equal(t, c.refusal != "", plan.Notices[0].Refused)
		})
	}
}
