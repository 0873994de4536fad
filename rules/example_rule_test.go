package rules

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

// AddExampleRule adds a rule for one test. It makes every kind of edit that the editor offers, and reads a label of the nodes.
func AddExampleRule(t *testing.T) Rule {
	before := definitions
	t.Cleanup(func() { definitions = before })
	definitions = append(slices.Clone(before), definition{name: "example", planWorkload: func(e *editor) {
		region := e.groups[0].Labels["region"]
		for field, value := range Texts(e.pod) {
			switch {
			case field.Kind == Image && strings.HasPrefix(*value, "example.test/"):
				e.replace(field, value, region+"."+*value, "a nearer registry")
			case field.Kind == Args:
				e.swap(field, value, strings.ReplaceAll(*value, "anywhere", region), Swap{"anywhere", region}, "a nearer region")
			}
		}
		if c := &e.pod.Containers[0]; !hasEnv(c, "REGION") {
			e.addEnv(c, "REGION", region, "the region")
		}
		e.addToleration(corev1.Toleration{Key: region, Operator: corev1.TolerationOpExists}, "the region's taint")
	}})
	return "example"
}
