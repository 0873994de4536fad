package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/rules"
)

func TestRecognition(t *testing.T) {
	const stock, rke = fixture.StockRoot, "@rke.cattle.io/external-ip=192.0.2.1"
	covered := map[string]bool{}
	for _, c := range []struct {
		distro, root string
		certain      bool
		traits       []string
	}{
		{"microk8s", fixture.MicroK8sRoot, true, []string{"microk8s.io/cluster=true"}},
		{"canonical", stock, false, []string{"k8sd.io/role=worker"}},
		{"k0s", fixture.K0sRoot, false, []string{"v1.33.1+k0s"}},
		{"k0s", fixture.K0sRoot, false, []string{"v1.20.6-k0s1"}},
		{"embedded-cluster", "/var/lib/embedded-cluster/k0s/kubelet", false, []string{"v1.33.1+k0s", "kots.io/embedded-cluster-role=total-1"}},
		{"mke3", stock, false, []string{"v1.31.2-mirantis-1"}},
		{"k3s", stock, true, []string{`@k3s.io/node-args=["server","--data-dir","/data"]`, "~NixOS 25.05"}},
		{"k3s", stock, false, []string{"v1.33.1+k3s1"}},
		{"rke2", stock, false, []string{"v1.33.1+rke2r1", "rke.cattle.io/machine=a", "~Flatcar Container Linux"}},
		{"rke2", "/data", true, []string{`@rke2.io/node-args=["agent","--kubelet-arg","root-dir=/data"]`}},
		{"rke1", stock, false, []string{rke, "~Ubuntu 22.04"}},
		{"rke1", "/opt/rke/var/lib/kubelet", false, []string{rke, "~Flatcar Container Linux"}},
		{"rke1", "/mnt/sda1/rke/var/lib/kubelet", false, []string{rke, "~Boot2Docker 19"}},
		{"iks", "/var/data/kubelet", false, []string{"v1.32.4+IKS", "ibm-cloud.kubernetes.io/zone=a"}},
		{"roks", stock, false, []string{"ibm-cloud.kubernetes.io/zone=a", "nr/worker=", "nr/master="}},
		{"tkgi", "/var/vcap/data/kubelet", false, []string{"bosh.id=a"}},
		{"cce", "/mnt/paas/kubernetes/kubelet", false, []string{"v1.21.7-r0-CCE21.11.1.B007"}},
		{"cce", "/mnt/paas/kubernetes/kubelet", false, []string{"cce.cloud.com/cce-nodepool=a"}},
		{"cce", "/mnt/paas/kubernetes/kubelet", false, []string{"v1.25.5-r20-25.1.31.1", "node.kubernetes.io/subnetid=a", "os.name=EulerOS"}},
		{"unknown", stock, false, []string{"os.name=EulerOS"}},
		{"talos", stock, false, []string{"~Talos (v1.11.2)"}},
		{"kubeedge", "/var/lib/edged", false, []string{"v1.29.5-kubeedge-v1.19.1"}},
		{"kubeedge", stock, false, []string{"v1.22.6-kubeedge-v1.12.1"}},
		{"kubeedge", stock, false, []string{"v1.30.7-kubeedge-v1.20.0"}},
		{"openshift", stock, false, []string{"node.openshift.io/os_id=rhcos"}},
		{"kops", stock, false, []string{"kops.k8s.io/instancegroup=a"}},
		{"talos", stock, false, []string{"@talos.dev/owned-labels=[]"}},
		{"aks", stock, false, []string{"kubernetes.azure.com/cluster=a"}},
		{"eks", stock, false, []string{"v1.33.1-eks-abc"}},
		{"gke", stock, false, []string{"v1.33.1-gke.100"}},
		{"kubeadm", stock, false, []string{"@kubeadm.alpha.kubernetes.io/cri-socket=unix:///run/a.sock"}},
		{"unknown", stock, false, []string{"~NixOS 25.05"}},
		{"unknown", stock, false, []string{"ibm-cloud.kubernetes.io/zone=a"}},
		{"unknown", stock, false, []string{"rke.cattle.io/machine=a", "~Flatcar"}},
		{"unknown", stock, false, []string{"microk8s.io/cluster=false", "v1.garbage"}},
	} {
		node := cluster.Overrides{}.Describe(fixture.Node("n", c.traits...))
		assert.Equal(t, c.distro, node.Distro, c.traits)
		assert.Equal(t, rules.Root{Path: c.root, Certain: c.certain, Evidence: node.Root.Evidence}, node.Root, c.traits)
		assert.NotEmpty(t, node.Root.Evidence)
		covered[c.distro] = true
	}
	for _, distro := range cluster.Distros() {
		assert.Equal(t, len(distro.Signals()) > 0, covered[distro.Name], "%s needs a case", distro.Name)
	}
}

func TestPrecedence(t *testing.T) {
	traits := []string{"@csi-tailor.io/kubelet-root=/annotated", `@k3s.io/node-args=["--kubelet-arg","root-dir=/args"]`, "microk8s.io/cluster=true"}
	root := func(o cluster.Overrides, traits ...string) string {
		return o.Describe(fixture.Node("n", traits...)).Root.Path
	}
	assert.Equal(t, "/flag", root(cluster.Overrides{Distro: "nke", KubeletRoot: "/flag"}, traits...))
	assert.Equal(t, "/annotated", root(cluster.Overrides{Distro: "nke"}, traits...))
	assert.Equal(t, "/args", root(cluster.Overrides{Distro: "nke"}, traits[1:]...))
	assert.Equal(t, "/var/nutanix/var/lib/kubelet", root(cluster.Overrides{Distro: "nke"}, traits[2:]...))
	assert.Equal(t, fixture.StockRoot, root(cluster.Overrides{Distro: "mke4"}, "v1.33.1+k0s"))
}

var nodeArgs = map[string]string{
	`["server","--kubelet-arg","root-dir=/x"]`:                               "/x",
	`["server","--kubelet-arg","--root-dir=/x"]`:                             "/x",
	`["server","--kubelet-arg","--root-dir","/x"]`:                           "/x",
	`["server","-kubelet-arg=root-dir=/x"]`:                                  "/x",
	`["server","--kubelet-arg","root_dir=/x/"]`:                              "/x",
	`["--kubelet-arg","root-dir=/x","--junk","--kubelet-arg","root-dir=/y"]`: "/y",
	`["--kubelet-arg","v=2,root-dir=/x","--kube-proxy-arg","root-dir=/x"]`:   fixture.StockRoot,
	`["server","--kubelet-arg"]`:                                             fixture.StockRoot,
	`["server","--rootless","--data-dir","/home/a/k3s"]`:                     "/home/a/k3s/agent/kubelet",
	`["server","--rootless","false"]`:                                        fixture.StockRoot,
	`["server","--rootless","--token","hunter2"]`:                            "",
	`["--kubelet-arg","root-dir+=hunter2"]`:                                  "",
	`["--kubelet-arg","root-dir=/x;hunter2"]`:                                "",
	`["--kubelet-arg","--root-dir"]`:                                         "",
	`["--token","hunter2"`:                                                   "",
}

func TestNodeArgs(t *testing.T) {
	for args, want := range nodeArgs {
		root := cluster.Overrides{}.Describe(fixture.Node("n", "@k3s.io/node-args="+args)).Root
		assert.Equal(t, want, root.Path, args)
		assert.Contains(t, root.Evidence, "k3s.io/node-args")
		assert.NotContains(t, root.Evidence, "hunter2")
	}
}

func FuzzNodeArgs(f *testing.F) {
	for args := range nodeArgs {
		f.Add(args)
	}
	f.Fuzz(func(t *testing.T, args string) {
		if root := (cluster.Overrides{}).Describe(fixture.Node("n", "@k3s.io/node-args="+args)).Root; root.Path != "" {
			require.NoError(t, rules.ValidateRoot(root.Path))
		}
	})
}

func TestBadNodeAnnotationLeavesTheRootUnknown(t *testing.T) {
	for value, cause := range map[string]string{
		"": "not an absolute path", "data": "not an absolute path", "/": "cannot be", "/data/": "not a clean path",
		"/a/../etc": "not a clean path", "/a b": "characters", "/a$(reboot)": "characters", "/a\n": "characters", "/š": "characters",
	} {
		root := cluster.Overrides{}.Describe(fixture.Node("n", "microk8s.io/cluster=true", "@csi-tailor.io/kubelet-root="+value)).Root
		assert.Empty(t, root.Path, value)
		assert.Contains(t, root.Evidence, cause)
		assert.NotContains(t, root.Evidence, "\n")
	}
}

func TestOverridesListEveryMistake(t *testing.T) {
	err := cluster.Overrides{Distro: "MicroK8", KubeletRoot: "data"}.Validate()
	require.ErrorContains(t, err, `the nearest is "microk8s"`)
	require.ErrorContains(t, err, "--kubelet-root")
}
