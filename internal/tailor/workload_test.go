package tailor_test

import (
	"path/filepath"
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

// Format version 1 is stored in users' clusters: this text must stay readable for good.
const recordV1 = `{"version":1,"root":"/var/lib/k0s/kubelet","paths":[` +
	`{"field":"hostPath","name":"socket"},{"field":"hostPath","name":"pods"},{"field":"hostPath","name":"plugins"},{"field":"hostPath","name":"registration"},` +
	`{"field":"volumeMounts","container":"plugin","name":"/var/lib/kubelet/pods"},{"field":"volumeMounts","container":"plugin","name":"/var/lib/kubelet/plugins"},` +
	`{"field":"args","container":"plugin","index":1},{"field":"env","container":"registrar","name":"SOCKET"}],` +
	`"selector":{"node-role.kubernetes.io/master":""},"tailoredTerms":[` +
	`{"matchExpressions":[{"key":"node-role.kubernetes.io/control-plane","operator":"Exists"}]},` +
	`{"matchExpressions":[{"key":"node-role.kubernetes.io/master","operator":"Exists"}]}],` +
	`"tolerations":[{"key":"node-role.kubernetes.io/control-plane","operator":"Exists","effect":"NoSchedule"}]}`

func TestRecordFormat(t *testing.T) {
	stored := create(t, fixture.Driver(), "k0s")
	assert.Equal(t, recordV1, stored.Spec.Template.Annotations[rules.RecordKey]) //nolint:testifylint // The bytes matter: a change restarts pods.
}

func withVolume(ds *appsv1.DaemonSet) *appsv1.DaemonSet {
	ds.Spec.Template.Spec.Volumes = append(ds.Spec.Template.Spec.Volumes, fixture.HostPath("new", fixture.StockRoot+"/plugins/new"))
	return ds
}

func TestEveryRecordRepeatsAndReverses(t *testing.T) {
	check := func(t *testing.T, path string) {
		for _, document := range fixture.Documents(t, path) {
			if document.Kind == "StorageClass" || !tailor.Supports(document.GroupVersionKind()) {
				continue
			}
			written := fixture.Decode[*appsv1.DaemonSet](document.JSON)
			stored := create(t, written, "microk8s")
			if template(stored) == template(written) {
				continue
			}
			if written.Annotations[rules.KubeletRootKey] == "" {
				// With other facts the record must be replayed, not made anew.
				repeated, _ := admit(t, written, stored, fixture.Facts("k0s"))
				assert.JSONEq(t, template(stored), template(repeated), path)
			}
			disabled := stored.DeepCopy()
			disabled.Annotations = map[string]string{rules.ModeKey: "disabled"}
			restored, _ := admit(t, disabled, stored, fixture.Facts("empty"))
			// Empty and absent are the same to the API server, or become so by its defaults.
			same := strings.NewReplacer(`,"type":""`, "", `,"affinity":{}`, "").Replace
			assert.JSONEq(t, same(template(written)), same(template(restored)), path)
		}
	}
	fixtures, err := filepath.Glob(fixture.Path("rules", "testdata", "*", "*", "before.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, fixtures)
	for _, path := range fixtures {
		check(t, path)
	}
	t.Run("corpus", func(t *testing.T) {
		for _, dir := range fixture.Corpus(t) {
			check(t, filepath.Join(dir, "input.yaml"))
		}
	})
}

func TestAnEarlierVersionsDecisionIsRepeated(t *testing.T) {
	// As if that version had not moved arguments.
	stored := create(t, fixture.Driver(), "k0s")
	stored.Spec.Template.Spec.Containers[0].Args = fixture.Driver().Spec.Template.Spec.Containers[0].Args
	stored.Spec.Template.Annotations[rules.RecordKey] = strings.Replace(recordV1, `{"field":"args","container":"plugin","index":1},`, "", 1)

	result, decision := admit(t, fixture.Driver(), stored, fixture.Facts("k0s"))
	assert.Equal(t, stored.Spec.Template, result.Spec.Template)
	assert.Equal(t, tailor.Stale, decision.Outcome)
}

func TestOnlyWhatTheRulesReadPlansAgain(t *testing.T) {
	stored := create(t, fixture.Driver(), "microk8s")
	sent := fixture.Driver()
	plugin := &sent.Spec.Template.Spec.Containers[0]
	plugin.Image, plugin.Args, plugin.Env = "new", append([]string{"--v=5"}, plugin.Args...), []corev1.EnvVar{{Name: "DEBUG", Value: "1"}}
	result, decision := admit(t, sent, stored, fixture.Facts("k0s"))
	assert.JSONEq(t, template(create(t, sent, "microk8s")), template(result))
	assert.Contains(t, notices(decision), "paths would now move to "+fixture.K0sRoot)

	result, _ = admit(t, withVolume(sent), stored, fixture.Facts("k0s"))
	assert.JSONEq(t, template(create(t, sent, "k0s")), template(result))
}

func TestNeverUndoneByAccident(t *testing.T) {
	for _, home := range []string{"microk8s", "k0s"} {
		stored := create(t, fixture.Driver(), home)
		want := create(t, withVolume(fixture.Driver()), home)
		for _, unclear := range []string{"empty", "managed"} {
			result, decision := admit(t, withVolume(fixture.Driver()), stored, fixture.Facts(unclear))
			assert.JSONEq(t, template(want), template(result), "%s, then %s", home, unclear)
			assert.Contains(t, notices(decision), "the recorded root stays in force")
		}
	}

	stored := create(t, fixture.Driver(), "microk8s")
	t.Run("a refusal", func(t *testing.T) {
		sent := fixture.Driver()
		sent.Spec.Template.Spec.Containers[1].Env[0].Value = fixture.StockRoot + "/plugins/" + strings.Repeat("a", 60) + "/csi.sock"
		result, decision := admit(t, sent, stored, fixture.Facts("microk8s"))
		assert.Equal(t, stored.Spec.Template.Spec.Volumes, result.Spec.Template.Spec.Volumes)
		assert.Contains(t, result.Spec.Template.Spec.Containers[1].Env[0].Value, fixture.MicroK8sRoot)
		assert.Contains(t, notices(decision), "Linux allows 107")
	})
	t.Run("a mistyped setting", func(t *testing.T) {
		sent := withVolume(fixture.Driver())
		want := create(t, sent, "microk8s")
		sent.Annotations[rules.RulesKey], sent.Annotations[rules.KeepStockMountsKey] = "kubelet", "yes"
		result, decision := admit(t, sent, stored, fixture.Facts("microk8s"))
		assert.JSONEq(t, template(want), template(result))
		assert.Contains(t, notices(decision), `"kubelet" is not one of the rules`)
		assert.Contains(t, notices(decision), `"yes" is not "true" or "false"`)
	})
	t.Run("but replan accepts an assumed stock root", func(t *testing.T) {
		sent := fixture.Driver()
		_, decision := admit(t, sent, stored, fixture.Facts("kubeadm"))
		assert.Equal(t, tailor.Stale, decision.Outcome)
		sent.Annotations[rules.ReplanKey] = "1"
		result, _ := admit(t, sent, stored, fixture.Facts("kubeadm"))
		assert.JSONEq(t, template(create(t, sent, "kubeadm")), template(result))
	})
}

func TestDeliberateChangesOweNothingToTheRecord(t *testing.T) {
	pools := fixture.FactsOf([]*corev1.Node{fixture.Node("a", "microk8s.io/cluster=true", "pool=a"), fixture.Node("b", "pool=b")})
	selects := func(key, value string) func(*appsv1.DaemonSet) {
		return func(ds *appsv1.DaemonSet) { ds.Spec.Template.Spec.NodeSelector = map[string]string{key: value} }
	}
	for name, c := range map[string]struct {
		facts         *rules.Facts
		before, after func(*appsv1.DaemonSet)
	}{
		"another pool":     {pools, selects("pool", "a"), selects("pool", "b")},
		"another spelling": {fixture.Facts("managed"), selects(fixture.Role+"master", ""), selects(fixture.Role+"control-plane", "")},
		"no more root annotation, against a certain root": {
			fixture.Facts("k3s"), func(ds *appsv1.DaemonSet) { ds.Annotations[rules.KubeletRootKey] = "/typo" }, func(*appsv1.DaemonSet) {},
		},
	} {
		before, after := fixture.Driver(), fixture.Driver()
		c.before(before)
		c.after(after)
		stored, _ := admit(t, before, nil, c.facts)
		result, _ := admit(t, after, stored, c.facts)
		fresh, _ := admit(t, after, nil, c.facts)
		assert.JSONEq(t, template(fresh), template(result), name)
	}
	for _, elsewhere := range []string{"managed", "mixed", "k0s"} {
		restored := create(t, create(t, fixture.Driver(), "microk8s"), elsewhere)
		assert.JSONEq(t, template(create(t, fixture.Driver(), elsewhere)), template(restored), "a backup restored on %s", elsewhere)
	}
}

func TestInstalledWorkloadWaitsForACertainRootUnlessItOptsInItself(t *testing.T) {
	installed := fixture.Driver()
	installed.Annotations = nil
	result, decision := admit(t, installed, installed, fixture.Facts("k0s"))
	assert.NotNil(t, result.Spec.Template.Spec.Affinity, "the role rules do not wait")
	assert.NotContains(t, template(result), fixture.K0sRoot)
	assert.Contains(t, notices(decision), "only assumed")

	again, _ := admit(t, withVolume(installed.DeepCopy()), result, fixture.Facts("k0s"))
	assert.NotContains(t, template(again), fixture.K0sRoot, "having a record for its role is no consent")

	optedIn, _ := admit(t, fixture.Driver(), result, fixture.Facts("k0s"))
	assert.JSONEq(t, template(create(t, fixture.Driver(), "k0s")), template(optedIn))
	assert.Contains(t, template(create(t, installed, "k0s")), fixture.K0sRoot, "a new workload does not wait")
}

var badRecords = map[string]string{
	"":  "damaged",
	"{": "damaged",
	`{"version":2,"root":"/a","paths":[{"field":"args"}]}`: "not the keys of format version 2",
	`{"version":2,"rules":[{"rule":"future"}]}`:            "needs a later csi-tailor",
	recordV1 + "}":                       "damaged",
	"null":                               "no format version",
	`{"version":1}`:                      "no changes",
	`{"new":1,"version":3,"root":"/a"}`:  "format version 3; upgrade",
	`{"version":1,"root":"/a","new":1}`:  "unknown field",
	`{"version":1,"selector":{"a":"b"}}`: "damaged",
	`{"version":1,"root":"/","paths":[{"field":"hostPath"}]}`:                "cannot be a kubelet root",
	`{"version":1,"root":"/a","paths":[{"field":"resources"}]}`:              "impossible change",
	`{"version":1,"root":"/a","paths":[{"field":"volumeMounts","name":""}]}`: "outside the kubelet's directory",
	`{"version":1,"class":{"provisioner":"a","driver":"b"}}`:                 "another kind",
	`{"version":1,"paths":[{"field":"volumeMounts","name":"/a"}]}`:           "without a root",
	`{"version":1,"root":"/var/lib/kubelet","paths":[{"field":"hostPath"}]}`: "without a root",
	`{"version":1,"root":"/a","paths":[{"field":"args"},{"field":"args"}]}`:  "impossible change",
	`{"version":1,"root":"/a","paths":[{"field":"args","index":-1}]}`:        "impossible change",
	`{"version":1,"root":"/a","paths":[{"field":"args","at":[1,0]}]}`:        "impossible change",
	`{"version":1,"root":"a","class":{"provisioner":"a","driver":"b"}}`:      "both a class and a pod",
	strings.Repeat(" ", 65<<10):                                              "the limit is 65536",
}

func TestUnreadableRecords(t *testing.T) {
	facts := fixture.Facts("k0s")
	good := create(t, fixture.Driver(), "k0s")
	for text, cause := range badRecords {
		bad := good.DeepCopy()
		bad.Spec.Template.Annotations[rules.RecordKey] = text

		result, decision := admit(t, bad, good, facts)
		assert.Equal(t, good.Spec.Template, result.Spec.Template, "falls back to the stored record")
		assert.Contains(t, notices(decision), cause)

		for _, write := range [][2]*appsv1.DaemonSet{{bad, nil}, {withVolume(bad.DeepCopy()), bad}, {fixture.Driver(), bad}} {
			_, decision = admit(t, write[0], write[1], facts)
			assert.Equal(t, tailor.Denied, decision.Outcome)
			assert.Contains(t, notices(decision), cause)
			assert.Contains(t, notices(decision), "kubectl replace --force")
		}

		labelled, wayOut := bad.DeepCopy(), fixture.Driver()
		labelled.Labels, wayOut.Annotations[rules.ModeKey] = map[string]string{"a": "b"}, "disabled"
		for _, sent := range []*appsv1.DaemonSet{labelled, wayOut} {
			result, decision = admit(t, sent, bad, facts)
			assert.Equal(t, tailor.Unchanged, decision.Outcome)
			assert.Equal(t, sent, result)
		}
	}

	lost := good.DeepCopy()
	lost.Spec.Template.Annotations = nil
	result, _ := admit(t, lost, good, facts)
	assert.Equal(t, good.Spec.Template, result.Spec.Template, "a deleted record is put back")
}

func FuzzPathsInStrings(f *testing.F) {
	for _, seed := range []string{
		"--a=/var/lib/kubelet/a,/var/lib/kubelet/pki", "unix:///var/lib/kubelet", "/host/var/lib/kubelet:/var/lib/kubelet-x",
		"$(SOCKET)/var/lib/kubelet", "${A:-/var/lib/kubelet}", fixture.MicroK8sRoot + " /var/lib/kubelet/../a", "$$(A)$(",
	} {
		f.Add(seed, fixture.MicroK8sRoot)
		f.Add(seed, "/var/lib/kubelet/sub")
	}
	facts := fixture.Facts("k3s")
	f.Fuzz(func(t *testing.T, text, root string) {
		written := fixture.Driver()
		written.Annotations[rules.KubeletRootKey] = root
		registrar := &written.Spec.Template.Spec.Containers[1]
		registrar.Args = append(registrar.Args, text)
		written = fixture.Decode[*appsv1.DaemonSet](fixture.JSON(written))
		stored, _ := admit(t, written, nil, facts)

		adopted := stored.DeepCopy()
		adopted.Spec.Template.Annotations = nil
		_, second := admit(t, adopted, nil, facts)
		require.Empty(t, second.Plan.Edits, "a second pass")

		disabled := stored.DeepCopy()
		disabled.Annotations[rules.ModeKey] = "disabled"
		restored, _ := admit(t, disabled, stored, facts)
		require.JSONEq(t, template(written), template(restored))
	})
}

func TestUnknownFieldsSurvive(t *testing.T) {
	stored := create(t, fixture.Driver(), "microk8s")
	// A merge has put the author's edited mount after ours.
	sent := stored.DeepCopy()
	mounts := &sent.Spec.Template.Spec.Containers[0].VolumeMounts
	*mounts = append((*mounts)[:1:1], fixture.Driver().Spec.Template.Spec.Containers[0].VolumeMounts[0], (*mounts)[1], (*mounts)[2])
	withUnknown := strings.NewReplacer(
		`"mountPath":"/var/lib/kubelet/pods"`, `"future":"twin","mountPath":"/var/lib/kubelet/pods"`,
		`"mountPath":"/csi"`, `"future":"neighbour","mountPath":"/csi"`,
		`"hostPath":{`, `"hostPath":{"future":1,`, `"containers":[`, `"future":{"a":[]},"containers":[`,
	)
	result, _ := admitJSON(t, "DaemonSet", []byte(withUnknown.Replace(string(fixture.JSON(sent)))), fixture.JSON(stored), fixture.Facts("microk8s"))

	want := withUnknown.Replace(string(fixture.JSON(stored)))
	want = strings.Replace(want, `"mountPath":"`+fixture.MicroK8sRoot+`/pods"`, `"future":"twin","mountPath":"`+fixture.MicroK8sRoot+`/pods"`, 1)
	assert.JSONEq(t, want, string(result))
}
