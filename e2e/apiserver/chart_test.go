package apiserver_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	distros "github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/rules"
)

func render(t *testing.T, helm cli.Command, args ...string) cli.Result {
	return helm.Run(t.Context(), slices.Concat([]string{
		"template", apiserver.Name, fixture.Path("charts", "csi-tailor"), "-n", apiserver.Name,
		"--skip-tests", "--kube-version", "1.29.0", "--set", "image.repository=localhost/csi-tailor",
	}, args)...)
}

func TestManifestsAreCurrent(t *testing.T) {
	stored, err := os.ReadFile(fixture.Path("manifests", "csi-tailor.yaml"))
	require.NoError(t, err)
	assert.Equal(t, render(t, cluster.Helm4).Stdout, string(stored), "run: make generate")
}

func TestChartListsEveryMistake(t *testing.T) {
	for _, helm := range []cli.Command{cluster.Helm3, cluster.Helm4} {
		err := render(t, helm, "--set", "replicas=3,mode=on,distro=k3,image.repository=,ports.metric=1,certificates.mode=secret").Err
		for _, mistake := range []string{"'replicas'", "/mode", "/distro", "/image/repository", "'metric'", "/certificates/secret/name"} {
			require.ErrorContains(t, err, mistake)
		}
		err = render(t, helm, "-n", "kube-system", "--set", "hostNetwork=true,ports.health=8080,certificates.selfManaged.caDuration=200h").Err
		for _, mistake := range []string{"never tailors its own namespace", "must differ", "10250 is the kubelet's", "three times leafDuration"} {
			require.ErrorContains(t, err, mistake)
		}
	}
}

func TestSchemaAgreesWithTheFlags(t *testing.T) {
	data, err := os.ReadFile(fixture.Path("charts", "csi-tailor", "values.schema.json"))
	require.NoError(t, err)
	want := []string{""}
	for _, distro := range distros.Distros() {
		want = append(want, distro.Name)
	}
	assert.Equal(t, want, fixture.Decode[struct {
		Properties map[string]struct{ Enum []string }
	}](data).Properties["distro"].Enum)
	for _, root := range []string{"/a", "/.a/..b/...", "/", "/a/", "//a", "/a/..", "/./a", "a", "/a b"} {
		assert.Equal(t, rules.ValidateRoot(root) == nil, render(t, cluster.Helm4, "--set", "kubeletRoot="+root).Err == nil, root)
	}
}

func TestCertificateAlertWaitsForARenewalToFail(t *testing.T) {
	for leaf, threshold := range map[string]string{"168h": "< 24 * 3600\n", "48h": "< 43200\n"} {
		assert.Contains(t, render(t, cluster.Helm4, "--set", "prometheusRule.enabled=true,certificates.selfManaged.leafDuration="+leaf).Stdout, threshold)
	}
}

func TestEveryValueReachesTheCluster(t *testing.T) {
	values := []string{"--values", fixture.Path("e2e", "apiserver", "testdata", "values.yaml")}
	serve(t, "empty", values...)
	stored, _ := dryRun(t, "default", fixture.Driver())
	assert.Contains(t, template(stored), `"/data/kubelet/pods"`)
	assert.Contains(t, template(stored), fixture.Role+"controlplane", "--distro gives the roles when there are no nodes")

	pod := fixture.Decode[appsv1.Deployment]([]byte(kubectl(t, "get", "deployment", apiserver.Name, "-n", apiserver.Name, "-o", "json").Stdout)).Spec.Template
	assert.True(t, pod.Spec.HostNetwork)
	assert.Equal(t, "mirror", pod.Spec.ImagePullSecrets[0].Name)
	assert.Equal(t, "system-cluster-critical", pod.Spec.PriorityClassName)
	assert.Equal(t, "a: {b}\n#", pod.Annotations["note"])
	assert.Contains(t, pod.Spec.Containers[0].Args, "--health-probe-bind-address=:10262")
	assert.Contains(t, kubectl(t, "get", "networkpolicy", apiserver.Name, "-n", apiserver.Name, "-o", "yaml").Stdout, "port: 10260")

	// The Prometheus Operator's CRDs are not at hand, so these are only rendered.
	monitoring := render(t, cluster.Helm3, "-s", "templates/monitoring.yaml", "--set",
		"serviceMonitor.enabled=true,prometheusRule.enabled=true,serviceMonitor.labels.release=a,prometheusRule.labels.release=a,grafanaDashboard.enabled=true,grafanaDashboard.labels.release=a")
	documents := fixture.Parse(t, []byte(monitoring.Stdout))
	require.Len(t, documents, 3)
	for _, document := range documents {
		assert.Equal(t, "a", document.Labels["release"])
	}
	assert.Contains(t, string(slices.Concat(documents[0].JSON, documents[1].JSON, documents[2].JSON)), `"spec":{"groups":[{"name":"csi-tailor","rules":[{"alert":"CSITailorDown"`)
}
