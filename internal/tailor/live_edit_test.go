package tailor_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

var ways = []string{"three-way", "last-applied", "server-side", "replace"}

func (m merger) create(way string, manifest *appsv1.DaemonSet, cluster string) *appsv1.DaemonSet {
	empty := &appsv1.DaemonSet{TypeMeta: manifest.TypeMeta}
	return create(m.t, m.send(way, empty, empty, manifest), cluster)
}

func (m merger) patch(live *appsv1.DaemonSet, cluster string, edit func(*appsv1.DaemonSet)) (*appsv1.DaemonSet, tailor.Decision) {
	sent := live.DeepCopy()
	edit(sent)
	return admit(m.t, m.update(live, sent, "somebody"), live, fixture.Facts(cluster))
}

func disable(ds *appsv1.DaemonSet) { ds.Annotations[rules.ModeKey] = "disabled" }

func plugin(ds *appsv1.DaemonSet) *corev1.Container { return &ds.Spec.Template.Spec.Containers[0] }

func TestMovedPathsAreFollowedThroughEdits(t *testing.T) {
	const stock = fixture.StockRoot
	m, manifest := newMerger(t), fixture.Driver()
	plugin(manifest).Args = []string{"--v=2", "--root=" + stock, "--pods=" + stock + "/pods"}
	plugin(manifest).Env = []corev1.EnvVar{{Name: "DIRS", Value: stock + "/pods"}}
	for cluster, root := range map[string]string{"k0s": fixture.K0sRoot, "microk8s": fixture.MicroK8sRoot} {
		for name, edit := range map[string]func(*corev1.Container){
			"a flag in front":    func(c *corev1.Container) { c.Args = slices.Insert(c.Args, 0, "--debug") },
			"a flag removed":     func(c *corev1.Container) { c.Args = c.Args[1:] },
			"reordered":          func(c *corev1.Container) { slices.Reverse(c.Args) },
			"shifted and edited": func(c *corev1.Container) { c.Args = []string{c.Args[2] + "2", c.Args[1]} },
			"a stock path first": func(c *corev1.Container) { c.Env[0].Value = stock + "/plugins:" + c.Env[0].Value },
			"a real path first":  func(c *corev1.Container) { c.Env[0].Value = root + "/plugins:" + c.Env[0].Value },
			"a path that stays":  func(c *corev1.Container) { c.Env[0].Value = stock + "/pki:" + c.Env[0].Value },
			"into the command":   func(c *corev1.Container) { c.Command, c.Args = c.Args[2:], c.Args[:2] },
			"into a variable": func(c *corev1.Container) {
				c.Env, c.Args = append(c.Env, corev1.EnvVar{Name: "ROOT", Value: strings.TrimPrefix(c.Args[1], "--root=") + "/"}), c.Args[2:]
			},
			"a file beside the root": func(c *corev1.Container) { c.Args[1] = "--root=" + root + ".conf" },
			"a real path that stays": func(c *corev1.Container) { c.Args[2] = "--pods=" + root + "/pki" },
			"a path that ends alike": func(c *corev1.Container) { c.Args[1] = "--db=/srv" + root },
			"renamed and edited":     func(c *corev1.Container) { c.Env[0] = corev1.EnvVar{Name: "NEW", Value: "/a:" + c.Env[0].Value} },
		} {
			live, _ := m.patch(m.create("replace", manifest, cluster), cluster, func(ds *appsv1.DaemonSet) { edit(plugin(ds)) })
			want := manifest.DeepCopy()
			edit(plugin(want))
			assert.JSONEq(t, template(create(t, want, cluster)), template(live), "%s on %s", name, cluster)
			live, _ = m.patch(live, cluster, disable)
			assert.JSONEq(t, template(want), template(live), "%s on %s, disabled", name, cluster)
		}
	}
}

func TestRecordedRootOutlastsItsAnnotation(t *testing.T) {
	m, annotated := newMerger(t), fixture.Driver()
	annotated.Annotations[rules.KubeletRootKey] = "/data/kubelet"
	for _, assumed := range []string{"kubeadm", "k0s"} {
		stored := m.create("replace", annotated, assumed)
		live, decision := admit(t, m.send("replace", stored, annotated, fixture.Driver()), stored, fixture.Facts(assumed))
		assert.JSONEq(t, template(stored), template(live), assumed)
		assert.Contains(t, notices(decision), "has gone")

		live, _ = admit(t, m.send("replace", live, annotated, fixture.Driver()), live, fixture.Facts(assumed))
		assert.JSONEq(t, template(stored), template(live), "%s, again", assumed)
		edited, _ := m.patch(live, assumed, func(ds *appsv1.DaemonSet) { withVolume(ds) })
		assert.JSONEq(t, template(create(t, withVolume(annotated.DeepCopy()), assumed)), template(edited), "%s, edited", assumed)
		live, _ = m.patch(live, assumed, func(ds *appsv1.DaemonSet) { ds.Annotations[rules.ReplanKey] = "1" })
		assert.JSONEq(t, template(create(t, fixture.Driver(), assumed)), template(live), "%s, replanned", assumed)
	}
}

func TestAnotherWritersMountFieldSurvivesAReapply(t *testing.T) {
	m := newMerger(t)
	for _, way := range ways[:3] {
		patched, _ := m.patch(m.create(way, fixture.Driver(), "k0s"), "k0s", func(ds *appsv1.DaemonSet) { plugin(ds).VolumeMounts[2].ReadOnly = true })
		live := patched
		for range 2 {
			live, _ = admit(t, m.send(way, live, fixture.Driver(), fixture.Driver()), live, fixture.Facts("k0s"))
			require.JSONEq(t, template(patched), template(live), way)
		}

		manifest := fixture.Driver()
		plugin(manifest).VolumeMounts[0].MountPropagation = nil
		live, _ = admit(t, m.send(way, live, fixture.Driver(), manifest), live, fixture.Facts("k0s"))
		plugin(manifest).VolumeMounts[2].ReadOnly = true
		assert.JSONEq(t, template(create(t, manifest, "k0s")), template(live), "%s, and the author drops a field", way)
	}
}

func TestForcedApplyDropsTheRoleAfterAPatch(t *testing.T) {
	m := newMerger(t)
	live, _ := m.patch(m.create("server-side", fixture.Driver(), "k0s"), "k0s", func(ds *appsv1.DaemonSet) { ds.Spec.Template.Spec.NodeSelector["a"] = "b" })
	manifest := fixture.Driver()
	delete(manifest.Spec.Template.Spec.NodeSelector, fixture.Role+"master")
	live, _ = admit(t, m.send("server-side", live, nil, manifest), live, fixture.Facts("k0s"))
	assert.JSONEq(t, template(create(t, manifest, "k0s")), template(live))
}

func TestGrowingPastTheRecordsLimitIsDenied(t *testing.T) {
	m := newMerger(t)
	live := m.create("replace", fixture.Driver(), "k0s")
	grow := func(ds *appsv1.DaemonSet) {
		for i := range 1500 {
			plugin(ds).Args = append(plugin(ds).Args, fmt.Sprint(fixture.StockRoot, "/", i))
		}
	}
	_, decision := m.patch(live, "k0s", grow)
	assert.Equal(t, tailor.Denied, decision.Outcome)
	assert.Regexp(t, "the limit is 65536.*disabled", notices(decision))

	live, _ = m.patch(live, "k0s", func(ds *appsv1.DaemonSet) { grow(ds); disable(ds) })
	assert.NotContains(t, template(live), fixture.K0sRoot)
}

func TestDisablingANodePluginWarnsOfItsVolumes(t *testing.T) {
	m := newMerger(t)
	_, decision := m.patch(m.create("replace", fixture.Driver(), "microk8s"), "microk8s", disable)
	assert.Contains(t, notices(decision), "cannot unmount")

	_, decision = m.patch(m.create("replace", fixture.Driver(), "k3s"), "k3s", disable)
	assert.Empty(t, notices(decision), "only its role was tailored")
}

func TestAGuessDoesNotOverruleARegisteredDriver(t *testing.T) {
	for name, c := range map[string]struct {
		dir, registered string
		certain, moves  bool
	}{
		"registered":                         {dir: "disk.example.test", registered: "disk.example.test"},
		"under a name that the table knows":  {dir: "csi-secrets-store", registered: "secrets-store.csi.k8s.io"},
		"under a name that nothing gives":    {dir: "disk", registered: "other.example.test"},
		"another driver is registered":       {dir: "disk.example.test", registered: "other.example.test", moves: true},
		"registered, but the root is stated": {dir: "disk.example.test", registered: "disk.example.test", certain: true, moves: true},
	} {
		facts := fixture.Facts("k0s", c.registered)
		for i := range facts.Nodes {
			facts.Nodes[i].Drivers, facts.Nodes[i].Root.Certain = []string{c.registered}, c.certain
		}
		sent := fixture.Decode[*appsv1.DaemonSet]([]byte(strings.ReplaceAll(string(fixture.JSON(fixture.Driver())), "disk.example.test", c.dir)))
		installed := sent.DeepCopy()
		installed.Annotations = nil
		result, decision := admit(t, sent, installed, facts)
		assert.Equal(t, c.moves, strings.Contains(template(result), fixture.K0sRoot), name)
		assert.Equal(t, !c.moves, strings.Contains(notices(decision), c.registered+" is registered"), name)
	}
}

// Before programs kept their stock mounts, they were tailored as if they said "false".
func TestProgramTailoredByAnEarlierVersionKeepsItsRecord(t *testing.T) {
	manifest := fixture.Driver()
	manifest.Spec.Template.Spec.Containers = manifest.Spec.Template.Spec.Containers[:1]
	earlier := manifest.DeepCopy()
	earlier.Annotations[rules.KeepStockMountsKey] = "false"
	stored := create(t, earlier, "microk8s")
	stored.Annotations = manifest.Annotations

	result, decision := admit(t, manifest, stored, fixture.Facts("microk8s"))
	assert.JSONEq(t, template(stored), template(result))
	assert.Equal(t, tailor.Stale, decision.Outcome)
}

func TestForgedRootCostsLittle(t *testing.T) {
	allocated := func(repeats int) uint64 {
		ds := fixture.Driver()
		ds.Spec.Template.Annotations = map[string]string{rules.RecordKey: `{"version":1,"root":"/a","paths":[{"field":"args","container":"plugin"}]}`}
		plugin(ds).Args[0] = strings.Repeat("/a", repeats) + strings.Repeat("bb", 500_000-repeats)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		create(t, ds, "k0s")
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	assert.Less(t, allocated(500_000), 2*allocated(20_000))
}
