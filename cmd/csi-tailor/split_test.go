package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/rules"
)

func split(t *testing.T, input string, nodes []*corev1.Node, args ...string) result {
	t.Helper()
	file := filepath.Join(t.TempDir(), "nodes.json")
	list := fmt.Appendf(nil, `{"apiVersion":"v1","kind":"NodeList","items":%s}`, fixture.JSON(nodes))
	require.NoError(t, os.WriteFile(file, list, 0o600))
	got := execute(t, []byte(input), append([]string{"rewrite", "--split-by-root", "--strict", "--nodes", file}, args...)...)
	require.Zero(t, got.exitCode, got.stderr)
	return got
}

func TestSplitKeepsTheTextAndSaysHowToChangeOver(t *testing.T) {
	got := split(t, example(t), fixture.Cluster("mixed"), "--rules=kubelet-root")
	assert.Equal(t, 2, strings.Count(got.stdout, "# The kubelet sends host paths."))
	for _, text := range []string{"name: disk-node-k0s", "name: disk-node-microk8s", "pool: a", "pool: b", "name: disk-controller"} {
		assert.Equal(t, 1, strings.Count(got.stdout, text+"\n")-strings.Count(got.stdout, "root-"+text+"\n"), text)
	}
	assert.Contains(t, got.stderr, "kubectl delete daemonset/disk-node --cascade=foreground")
	assert.Contains(t, got.stderr, "A new node gets no plugin")
	assert.NotContains(t, got.stderr, "kubectl label")

	want := split(t, example(t), fixture.Cluster("mixed"), "-o", "json").stdout
	for name, form := range savedForms(t, example(t)) {
		again := rewritten(t, split(t, form, fixture.Cluster("mixed")).stdout, "--distro=kubeadm", "--rules=provisioner", "-o", "json")
		assert.ElementsMatch(t, fixture.Decode[struct{ Items []appsv1.DaemonSet }]([]byte(want)).Items, fixture.Decode[struct{ Items []appsv1.DaemonSet }]([]byte(again)).Items, name)
	}
}

func TestSplitRunsOnePluginOnEachNodeWithItsRoot(t *testing.T) {
	roots := []string{fixture.StockRoot, fixture.K0sRoot, "/data/kubelet", "/data-kubelet"}
	var labelled int
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 0))
		var nodes []*corev1.Node
		for i := range 2 + r.IntN(5) {
			root := r.IntN(len(roots))
			pool := []string{fmt.Sprint("pool=p", 10*root+r.IntN(2)), fmt.Sprint("pool=p", r.IntN(3)), "other=x"}[r.IntN(int(seed%3)+1)]
			nodes = append(nodes, fixture.Node(fmt.Sprint("n", i), "@"+rules.KubeletRootKey+"="+roots[root], pool, fmt.Sprint("rack=r", r.IntN(3))))
		}
		whole := fixture.Driver()
		whole.Spec.Template.Spec.NodeSelector = nil
		if seed%2 == 0 {
			whole.Spec.Template.Spec.Affinity = fixture.Require(
				corev1.NodeSelectorRequirement{Key: "rack", Operator: "In", Values: []string{"r0", "r1"}}, corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: "In", Values: []string{"n0"}})
		}
		got := split(t, "---\n"+string(fixture.JSON(whole)), nodes)
		for _, command := range regexp.MustCompile(`kubectl label --overwrite nodes (.*) (\S+)=(\S+)`).FindAllStringSubmatch(got.stderr, -1) {
			for _, node := range nodes {
				if slices.Contains(strings.Fields(command[1]), node.Name) {
					node.Labels[command[2]] = command[3]
					labelled++
				}
			}
		}
		var parts []*appsv1.DaemonSet
		for _, document := range fixture.Parse(t, []byte(got.stdout)) {
			parts = append(parts, fixture.Decode[*appsv1.DaemonSet](document.JSON))
		}
		for _, node := range nodes {
			runsOn := func(ds *appsv1.DaemonSet) bool {
				matches, err := nodeaffinity.GetRequiredNodeAffinity(&corev1.Pod{Spec: ds.Spec.Template.Spec}).Match(node)
				require.NoError(t, err)
				return matches
			}
			var served []string
			for _, part := range parts {
				if runsOn(part) {
					served = append(served, part.Spec.Template.Spec.Volumes[1].HostPath.Path)
				}
			}
			want := map[bool][]string{true: {node.Annotations[rules.KubeletRootKey] + "/pods"}}[runsOn(whole)]
			require.Equal(t, want, served, "seed %d, node %s\n%s", seed, node.Name, got.stderr)
		}
		for _, a := range parts {
			for _, b := range parts {
				require.Equal(t, a == b, labels.SelectorFromSet(a.Spec.Selector.MatchLabels).Matches(labels.Set(b.Spec.Template.Labels)), "seed %d", seed)
			}
		}
		require.Equal(t, got.stdout, split(t, got.stdout, nodes).stdout, "seed %d, a second pass", seed)
	}
	assert.Positive(t, labelled)
}

func TestSplitTrustsNoLabelThatCouldMislead(t *testing.T) {
	const k0s, microK8s = "v1.34.3+k0s", "microk8s.io/cluster=true"
	for name, c := range map[string]struct {
		nodes []*corev1.Node
		by    string
	}{
		"the distro's own": {[]*corev1.Node{fixture.Node("a", microK8s), fixture.Node("b")}, "microk8s.io/cluster"},
		"a passing mark":   {[]*corev1.Node{fixture.Node("a", k0s, "reboot=pending"), fixture.Node("b")}, rules.RootNameKey},
		"an address":       {[]*corev1.Node{fixture.Node("a", k0s, "example.test/ip=1"), fixture.Node("b", "example.test/ip=2")}, rules.RootNameKey},
		"a driver's":       {[]*corev1.Node{fixture.Node("a", k0s, "topology.example.test/rack=1"), fixture.Node("b", "topology.example.test/rack=2")}, rules.RootNameKey},
		"a state":          {[]*corev1.Node{fixture.Node("a", k0s, "example.test/drained=true"), fixture.Node("b", "example.test/drained=false")}, rules.RootNameKey},
		"a role":           {[]*corev1.Node{fixture.Node("a", k0s, "kubernetes.io/role=master"), fixture.Node("b", "kubernetes.io/role=node")}, rules.RootNameKey},
		"ours, if asked":   {[]*corev1.Node{fixture.Node("a", k0s, "pool=a", rules.RootNameKey+"=unset"), fixture.Node("b", "pool=b")}, rules.RootNameKey},
		"a tainted node in the pool": {
			[]*corev1.Node{fixture.Node("a", k0s, "pool=a"), fixture.Node("b", "pool=b"), fixture.Node("c", microK8s, "pool=b", "!starting=:NoSchedule")}, rules.RootNameKey,
		},
	} {
		got := split(t, example(t), c.nodes, "-n", "storage")
		assert.Contains(t, got.stderr, "split by the node label "+c.by+":", name)
		assert.Contains(t, got.stderr, "--cascade=foreground -n storage\n", name)
	}
}

func TestSplitIsWholeOrNotAtAll(t *testing.T) {
	forK0s := strings.ReplaceAll(example(t), fixture.StockRoot, fixture.K0sRoot)
	got := split(t, forK0s, []*corev1.Node{fixture.Node("a", "v1.34.3+k0s"), fixture.Node("b")}, "--rules=kubelet-root", "--strict=false")
	assert.Equal(t, forK0s, got.stdout)
	assert.Contains(t, got.stderr, "it is not split, since it cannot be fitted to "+fixture.StockRoot)
	assert.NotContains(t, got.stderr, "kubectl delete")
}
