package rules

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

func TestGroupsSelectWhatTheirNodesWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	facts := &Facts{}
	var singles []nodeGroup
	for i := range 200 {
		node := Node{Name: fmt.Sprint(i), Labels: map[string]string{corev1.LabelHostname: fmt.Sprint(i)}}
		if i%3 > 0 {
			node.Labels["pool"] = fmt.Sprint(i % 7)
		}
		facts.Nodes, singles = append(facts.Nodes, node), append(singles, nodeGroup{node, []string{node.Name}})
	}
	names := func(groups []nodeGroup) (names []string) {
		for _, group := range groups {
			names = append(names, group.names...)
		}
		return names
	}
	operators := []corev1.NodeSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"}
	for range 300 {
		var term corev1.NodeSelectorTerm
		var compares bool
		for range 1 + random.IntN(2) {
			e := corev1.NodeSelectorRequirement{Key: []string{"pool", corev1.LabelHostname}[random.IntN(2)], Operator: operators[random.IntN(len(operators))]}
			if e.Operator != "Exists" && e.Operator != "DoesNotExist" {
				e.Values = []string{fmt.Sprint(random.IntN(7))}
			}
			term.MatchExpressions, compares = append(term.MatchExpressions, e), compares || e.Operator == "Gt" || e.Operator == "Lt"
		}
		if random.IntN(4) == 0 {
			term.MatchFields = []corev1.NodeSelectorRequirement{{Key: nameKey, Operator: operators[random.IntN(2)], Values: []string{fmt.Sprint(random.IntN(7))}}}
		}
		pod := &corev1.PodSpec{Affinity: withRequiredTerms(nil, []corev1.NodeSelectorTerm{term})}
		groups := facts.groupsFor(pod)
		require.ElementsMatch(t, names(selectedBy(pod, singles)), names(selectedBy(pod, groups)), term)
		require.True(t, compares || len(groups) < 10, "%d groups for %v", len(groups), term)
	}
}
