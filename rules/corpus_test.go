package rules_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

var onlyRoot = []rules.Rule{rules.KubeletRoot}

// upstreamMistakes correct the two charts whose own result is wrong.
var upstreamMistakes = map[string]func(input, expected fixture.Document) string{
	// The chart misses podmon's socket and its pods volume.
	"dell-powerstore": func(_, expected fixture.Document) string {
		return strings.NewReplacer(
			"--csisock=unix:"+fixture.StockRoot, "--csisock=unix:"+fixture.MicroK8sRoot,
			`"path":"`+fixture.StockRoot+`/pods"`, `"path":"`+fixture.MicroK8sRoot+`/pods"`,
		).Replace(string(expected.JSON))
	},
	// The chart puts the Linux root into its Windows DaemonSet.
	"democratic-csi-windows": func(input, expected fixture.Document) string {
		if strings.Contains(string(input.JSON), `"kubernetes.io/os":"windows"`) {
			return string(input.JSON)
		}
		return string(expected.JSON)
	},
}

func TestCorpusMatchesUpstream(t *testing.T) {
	var pairs, exact int
	for _, dir := range fixture.Corpus(t) {
		if _, err := os.Stat(filepath.Join(dir, "expected.yaml")); err != nil {
			continue
		}
		pairs++
		name := filepath.Base(dir)
		inputs, expected := fixture.Documents(t, filepath.Join(dir, "input.yaml")), fixture.Documents(t, filepath.Join(dir, "expected.yaml"))
		require.Len(t, inputs, len(expected))
		corrected := false
		for i, input := range inputs {
			got, want := input.JSON, string(expected[i].JSON)
			if tailor.Supports(input.GroupVersionKind()) {
				got, _ = run(t, input.Kind, input.JSON, fixture.Facts("microk8s"), onlyRoot)
			}
			if correct := upstreamMistakes[name]; correct != nil {
				want = correct(input, expected[i])
				corrected = corrected || want != string(expected[i].JSON)
			}
			assert.JSONEq(t, want, string(got), "%s: %s", name, input.Name)
		}
		if !corrected {
			exact++
		}
	}
	assert.Contains(t, [][2]int{{1, 1}, {1 + 26, 1 + 28}}, [2]int{exact, pairs}, "our own, and those of upstream")
}

func TestCorpusIsStable(t *testing.T) {
	for _, dir := range fixture.Corpus(t) {
		for _, input := range fixture.Documents(t, filepath.Join(dir, "input.yaml")) {
			if !tailor.Supports(input.GroupVersionKind()) {
				continue
			}
			name := filepath.Base(dir) + "/" + input.Name
			_, stock := run(t, input.Kind, input.JSON, fixture.Facts("kubeadm"), onlyRoot)
			assert.Empty(t, stock.Patch, "%s on the stock root", name)
			assert.Empty(t, stock.Plan.Notices, "%s on the stock root", name)

			for _, cluster := range []string{"microk8s", "k0s", "rke1"} {
				once, first := run(t, input.Kind, input.JSON, fixture.Facts(cluster), nil)
				for _, notice := range first.Plan.Notices {
					assert.False(t, notice.Refused, "%s on %s: %s", name, cluster, notice)
				}
				_, second := run(t, input.Kind, once, fixture.Facts(cluster), nil)
				assert.Empty(t, second.Patch, "second pass of %s on %s", name, cluster)
			}
		}
	}
}

// corpusPods returns the pods of those of some drivers that are at hand.
func corpusPods(t *testing.T, kind string, drivers ...string) (pods []corev1.PodSpec) {
	for _, dir := range fixture.Corpus(t) {
		if !slices.Contains(drivers, filepath.Base(dir)) {
			continue
		}
		for _, document := range fixture.Documents(t, filepath.Join(dir, "input.yaml")) {
			if document.Kind == kind {
				pods = append(pods, fixture.Decode[appsv1.Deployment](document.JSON).Spec.Template.Spec)
			}
		}
	}
	require.NotEmpty(t, pods)
	return pods
}

func TestLongSocketsFit(t *testing.T) {
	for _, written := range corpusPods(t, "DaemonSet", "long-socket", "stackable-secret-operator-0.6.0") {
		pod, _ := rules.PlanWorkload(&written, fixture.Facts("microk8s"), rules.WorkloadOptions{})

		socket := "/" + rules.Registrations(pod)[0].Driver + "-reg.sock"
		fixture.WriteRoot(&written, fixture.MicroK8sRoot)
		require.GreaterOrEqual(t, len(written.Volumes[0].HostPath.Path+socket), 122, "with a plain prefix replacement")
		assert.Regexp(t, "^"+fixture.MicroK8sRoot+"/plugins_registry/[0-9a-f]{8}$", pod.Volumes[0].HostPath.Path)
		assert.LessOrEqual(t, len(pod.Volumes[0].HostPath.Path+socket), 107)
		assert.LessOrEqual(t, len(rules.Registrations(pod)[0].Endpoint), 107)
	}
}

func TestControllersFindTheControlPlane(t *testing.T) {
	for _, written := range corpusPods(t, "Deployment", "controller", "csi-driver-nfs-v4.6.0") {
		for _, cluster := range []string{"k3s", "k3s-1.33", "kubeadm", "kubeadm-1.23", "kubeadm-1.19", "rke1", "k0s", "microk8s"} {
			pod, plan := rules.PlanWorkload(&written, fixture.Facts(cluster), rules.WorkloadOptions{Rules: []rules.Rule{rules.RoleSelector, rules.RoleToleration}})
			assert.Empty(t, plan.Notices, cluster)
			for _, node := range fixture.Cluster(cluster) {
				matches, err := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity).Match(node)
				require.NoError(t, err)
				assert.Equal(t, node.Name == "cp", matches, "%s of %s", node.Name, cluster)
			}
		}
	}
}
