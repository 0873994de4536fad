package rules_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

func TestANewRuleNeedsNothingElse(t *testing.T) {
	rule := rules.AddExampleRule(t)
	assert.NotContains(t, rules.All(), rule, "it is off by default")
	admit := func(sent, stored *appsv1.DaemonSet, traits ...string) (*appsv1.DaemonSet, tailor.Outcome) {
		request := tailor.Request{Facts: fixture.FactsOf([]*corev1.Node{fixture.Node("a", traits...)})}
		request.Object = &tailor.Object{Kind: sent.Kind, Meta: &sent.ObjectMeta, Template: &sent.Spec.Template}
		if stored != nil {
			request.Stored = &tailor.Object{Kind: stored.Kind, Meta: &stored.ObjectMeta, Template: &stored.Spec.Template}
		}
		decision, err := tailor.Decide(request)
		require.NoError(t, err)
		result := sent.DeepCopy()
		result.Spec.Template = *decision.Object.Template
		return result, decision.Outcome
	}
	same := func(want, got *appsv1.DaemonSet, step string) {
		t.Helper()
		require.JSONEq(t, string(fixture.JSON(want.Spec)), string(fixture.JSON(got.Spec)), step)
	}
	east, west := []string{"region=east", "microk8s.io/cluster=true"}, []string{"region=west", "v1.34.3+k0s"}
	manifest := fixture.Driver()
	manifest.Annotations[rules.RulesKey] = "kubelet-root,example"
	manifest.Spec.Template.Spec.Containers[0].Args[1] += ",anywhere"

	stored, _ := admit(manifest, nil, east...)
	plugin := stored.Spec.Template.Spec.Containers[0]
	assert.Equal(t, "east.example.test/plugin:1", plugin.Image)
	assert.Equal(t, "--state="+fixture.MicroK8sRoot+"/plugins/disk.example.test/state,east", plugin.Args[1])
	assert.Contains(t, stored.Spec.Template.Annotations[rules.RecordKey], `{"version":2,`)

	for _, sent := range []*appsv1.DaemonSet{manifest, stored} {
		repeated, outcome := admit(sent, stored, west...)
		same(stored, repeated, "repeated")
		assert.Equal(t, tailor.Stale, outcome)
	}

	raised := manifest.DeepCopy()
	raised.Spec.Template.Spec.Containers[0].Image = "example.test/plugin:2"
	result, _ := admit(raised, stored, west...)
	want, _ := admit(raised, nil, west[0], east[1])
	same(want, result, "only the rule whose input changed plans again")

	replanned := stored.DeepCopy()
	replanned.Annotations[rules.ReplanKey] = "1"
	result, _ = admit(replanned, stored, west...)
	want, _ = admit(manifest, nil, west...)
	same(want, result, "replanned")

	edited, want := stored.DeepCopy(), manifest.DeepCopy()
	for _, ds := range []*appsv1.DaemonSet{edited, want} {
		c := &ds.Spec.Template.Spec.Containers[0]
		c.Name, c.Args, ds.Annotations[rules.ModeKey] = "renamed", slices.Insert(c.Args, 0, "--east"), "disabled"
	}
	result, _ = admit(edited, stored, west...)
	same(want, result, "edited and reversed")

	without := stored.DeepCopy()
	without.Annotations[rules.RulesKey] = "kubelet-root"
	result, _ = admit(without, stored, east...)
	assert.Contains(t, result.Spec.Template.Annotations[rules.RecordKey], `{"version":1,`)
}
