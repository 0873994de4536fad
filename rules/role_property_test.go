package rules_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/rules"
)

var (
	roleFamilies = [][]string{
		{fixture.Role + "control-plane", fixture.Role + "master", fixture.Role + "controlplane"},
		{fixture.Role + "worker", fixture.Role + "node"},
		{fixture.Role + "etcd"},
	}
	labelKeys   = append(slices.Concat(roleFamilies...), "zone", "disk")
	labelValues = []string{"", "true", "other"}
)

func pick[T any](r *rand.Rand, items []T) T { return items[r.IntN(len(items))] }

func randomLabels(r *rand.Rand, most int) map[string]string {
	labels := map[string]string{}
	for range r.IntN(most + 1) {
		labels[pick(r, labelKeys)] = pick(r, labelValues)
	}
	return labels
}

func randomPlacement(r *rand.Rand) *corev1.PodSpec {
	pod := &corev1.PodSpec{NodeSelector: randomLabels(r, 2)}
	var terms []corev1.NodeSelectorTerm
	for range r.IntN(3) {
		var term corev1.NodeSelectorTerm
		for range r.IntN(3) {
			e := corev1.NodeSelectorRequirement{Key: pick(r, labelKeys), Operator: pick(r, []corev1.NodeSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist"})}
			if e.Operator == "In" || e.Operator == "NotIn" {
				e.Values = []string{pick(r, labelValues), pick(r, labelValues)}
			}
			term.MatchExpressions = append(term.MatchExpressions, e)
		}
		terms = append(terms, term)
	}
	if terms != nil {
		pod.Affinity = fixture.Require()
		pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms = terms
	}
	return pod
}

func matches(t *testing.T, pod *corev1.PodSpec, node *corev1.Node) bool {
	matched, err := nodeaffinity.NewRequiredNodeAffinity(pod.NodeSelector, pod.Affinity).Match(node)
	require.NoError(t, err)
	return matched
}

// mayMatch is the most that a rewrite may allow: every constraint as written,
// except that a plain demand for a role is met by any spelling of it.
func mayMatch(t *testing.T, pod *corev1.PodSpec, node *corev1.Node) bool {
	holds := func(e corev1.NodeSelectorRequirement) bool {
		plain := e.Operator == "Exists" || e.Operator == "In" && !slices.Contains(e.Values, "other")
		for _, family := range roleFamilies {
			if plain && slices.Contains(family, e.Key) {
				return slices.ContainsFunc(slices.Collect(maps.Keys(node.Labels)), func(key string) bool { return slices.Contains(family, key) })
			}
		}
		return matches(t, &corev1.PodSpec{Affinity: fixture.Require(e)}, node)
	}
	for key, value := range pod.NodeSelector {
		if !holds(corev1.NodeSelectorRequirement{Key: key, Operator: "In", Values: []string{value}}) {
			return false
		}
	}
	return pod.Affinity == nil || slices.ContainsFunc(pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms,
		func(term corev1.NodeSelectorTerm) bool {
			return len(term.MatchExpressions) > 0 && !slices.ContainsFunc(term.MatchExpressions, func(e corev1.NodeSelectorRequirement) bool { return !holds(e) })
		})
}

func TestRoleRewriteLosesNoNodeAndLoosensNothingElse(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var rewritten int
	for range 2000 {
		nodes := make([]*corev1.Node, 12)
		for i := range nodes {
			nodes[i] = fixture.Node(fmt.Sprint("n", i))
			nodes[i].Labels = randomLabels(r, 5)
		}
		// The other nodes join later.
		facts := fixture.FactsOf(nodes[:r.IntN(6)])
		before := randomPlacement(r)
		after, plan := rules.PlanWorkload(before, facts, rules.WorkloadOptions{})
		rewritten += min(len(plan.Edits), 1)
		for _, node := range nodes {
			was, is := matches(t, before, node), matches(t, after, node)
			if was && !is || is && !mayMatch(t, before, node) {
				t.Fatalf("%v matched %t, now %t\nbefore %s\nafter %s", node.Labels, was, is, fixture.JSON(before), fixture.JSON(after))
			}
		}
		_, second := rules.PlanWorkload(after, facts, rules.WorkloadOptions{})
		require.Empty(t, second.Edits, "second pass of %s", fixture.JSON(after))
	}
	require.Greater(t, rewritten, 500, "too few cases reach the rewrite")
}

func TestTooManyTermsAreRefused(t *testing.T) {
	var zones []corev1.NodeSelectorRequirement
	for i := range 65 {
		zones = append(zones, corev1.NodeSelectorRequirement{Key: "zone", Operator: "In", Values: []string{fmt.Sprint(i)}})
	}
	pod := &corev1.PodSpec{NodeSelector: map[string]string{fixture.Role + "master": ""}, Affinity: fixture.Require(zones[:64]...)}
	_, plan := rules.PlanWorkload(pod, fixture.Facts("k3s"), rules.WorkloadOptions{})
	require.NotEmpty(t, plan.Edits)

	pod.Affinity = fixture.Require(zones...)
	after, plan := rules.PlanWorkload(pod, fixture.Facts("k3s"), rules.WorkloadOptions{})
	require.Equal(t, pod, after)
	require.Contains(t, plan.Notices[0].String(), "refused: nodeAffinity: the rewrite would need more than 128 terms")
}
