package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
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
	assert.Equal(t, [2]int{26, 28}, [2]int{exact, pairs})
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

func corpusWorkload(t *testing.T, driver, kind string) *appsv1.Deployment {
	dir := filepath.Dir(fixture.Corpus(t)[0])
	for _, document := range fixture.Documents(t, filepath.Join(dir, driver, "input.yaml")) {
		if document.Kind == kind {
			return new(fixture.Decode[appsv1.Deployment](document.JSON))
		}
	}
	t.Fatalf("%s has no %s", driver, kind)
	return nil
}

func TestStackableSocketsFit(t *testing.T) {
	written := corpusWorkload(t, "stackable-secret-operator-0.6.0", "DaemonSet").Spec.Template.Spec
	pod, _ := rules.PlanWorkload(&written, fixture.Facts("microk8s"), rules.WorkloadOptions{})

	const socket = "/secrets.stackable.tech-reg.sock"
	fixture.WriteRoot(&written, fixture.MicroK8sRoot)
	require.Len(t, written.Volumes[0].HostPath.Path+socket, 122, "with a plain prefix replacement")
	assert.Regexp(t, "^"+fixture.MicroK8sRoot+"/plugins_registry/[0-9a-f]{8}$", pod.Volumes[0].HostPath.Path)
	assert.Len(t, pod.Volumes[0].HostPath.Path+socket, 99)
	assert.LessOrEqual(t, len(rules.Registrations(pod)[0].Endpoint), 107)
}

func TestNFSControllerFindsTheControlPlane(t *testing.T) {
	written := corpusWorkload(t, "csi-driver-nfs-v4.6.0", "Deployment").Spec.Template.Spec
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
