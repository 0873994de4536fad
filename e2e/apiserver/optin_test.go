package apiserver_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	installed "github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

// callCounter returns a function that names the entries called since it last ran, as the server counts them.
func callCounter(t *testing.T, replica *apiserver.Replica) func() string {
	seen := map[string]float64{}
	calls := func() string {
		page, err := replica.MetricsWhenIdle(t.Context())
		require.NoError(t, err)
		var called string
		for _, entry := range []string{"enforce", "audit", "namespace-enforce", "namespace-audit"} {
			count := page.Sum("controller_runtime_webhook_requests_total", `"/mutate/`+entry+`"`)
			called += strings.Repeat(entry+" ", int(count-seen[entry]))
			seen[entry] = count
		}
		return strings.TrimSpace(called)
	}
	calls()
	return calls
}

func TestEveryCombinationOfOptInsMatchesOneEntry(t *testing.T) {
	calls := callCounter(t, serve(t, "microk8s"))
	values := []string{"", "enforce", "audit", "disabled", "Enforce"}
	set := func(target *map[string]string, value string) {
		if value != "" {
			*target = map[string]string{modeKey: value}
		}
	}
	for _, nsMode := range values {
		ns := namespace(t, nsMode)
		for i := range len(values) * len(values) * len(values) {
			annotation, label, podAnnotation := values[i%5], values[i/5%5], values[i/25]
			ds := driverIn("")
			set(&ds.Annotations, annotation)
			set(&ds.Labels, label)
			set(&ds.Spec.Template.Annotations, podAnnotation)

			own := cmp.Or(annotation, label, podAnnotation)
			want := map[string]string{"enforce": "enforce", "audit": "audit", "Enforce": "audit"}[cmp.Or(own, nsMode)]
			if own == "" && want != "" {
				want = "namespace-" + want
			}
			stored, warnings := dryRun(t, ns, ds)
			where := fmt.Sprintf("annotation %q, label %q, template %q, namespace %q", annotation, label, podAnnotation, nsMode)
			require.Equal(t, want, calls(), where)
			assert.Equal(t, strings.HasSuffix(want, "enforce"), strings.Contains(template(stored), fixture.MicroK8sRoot), where)
			assert.Equal(t, want != "", warnings != "", where)
			if cmp.Or(own, nsMode) == "Enforce" {
				assert.Contains(t, warnings, "enforce, audit or disabled", where)
			}
		}
	}
}

func plainWorkload(pod corev1.PodSpec) *appsv1.DaemonSet {
	ds := driverIn("")
	if pod.Containers == nil {
		pod.Containers = []corev1.Container{{Name: "a", Image: "a"}}
	}
	ds.Spec.Template.Spec = pod
	return ds
}

func TestNamespaceLabelCoversOnlyCSIWorkloads(t *testing.T) {
	calls := callCounter(t, serve(t, "microk8s"))
	ns := namespace(t, "enforce")
	covers := func(pod corev1.PodSpec, want bool) {
		t.Helper()
		ds := plainWorkload(pod)
		dryRun(t, ns, ds)
		assert.Equal(t, want, calls() == "namespace-enforce", "the chart, on %s", template(ds))
		assert.Equal(t, want, installed.CoveredByNamespace(&ds.Spec.Template.Spec), "its twin in Go, on %s", template(ds))
	}
	for path, want := range map[string]bool{
		"/var/lib/kubelet/plugins/a": true, "/var/lib/kubelet/csi-plugins": true, "/data/plugins_registry/": true, "/var/lib/kubelet//plugins": true,
		"/var/lib/kubelet": false, "/var/lib/kubelet/device-plugins": false, "/run/docker/plugins": false, "/var/lib/kubelet/plugins2": false,
		"/usr/libexec/kubernetes/kubelet-plugins/volume/exec": false,
	} {
		covers(corev1.PodSpec{Volumes: []corev1.Volume{fixture.HostPath("a", path), {Name: "b"}}}, want)
	}
	for word, want := range map[string]bool{"-csi-address": true, "run --csi-address=a": true, "csi-address": false, "--csi-socket=a": false, "--kubelet-registration-path=a": false} {
		covers(corev1.PodSpec{InitContainers: []corev1.Container{{Name: "b", Image: "b", Command: []string{"b", word}}}}, want)
		covers(corev1.PodSpec{Containers: []corev1.Container{{Name: "b", Image: "b", Args: []string{word}}}}, want)
		covers(corev1.PodSpec{Containers: []corev1.Container{{Name: "b", Image: "b", Env: []corev1.EnvVar{{Name: "A", Value: word}}}}}, false)
	}

	restored, _ := dryRun(t, ns, driverIn(""))
	calls()
	restored.ObjectMeta = metav1.ObjectMeta{}
	for _, mode := range []string{"enforce", "audit", ""} {
		dryRun(t, namespace(t, mode), restored)
		assert.Equal(t, "enforce", calls(), "an object with a record in a namespace labelled %q", mode)
	}

	dryRun(t, apiserver.Name, fixture.Driver())
	kubectl(t, "run", "pod", "-n", ns, "--image=a", "--dry-run=server", "--annotations="+modeKey+"=enforce")
	assert.Empty(t, calls(), "our own namespace, and a Pod")

	_, err := cluster.Client.AppsV1().DaemonSets(ns).Create(t.Context(), &appsv1.DaemonSet{ObjectMeta: metav1.ObjectMeta{Name: "a"}}, metav1.CreateOptions{})
	require.ErrorContains(t, err, "spec.template.spec.containers: Required value", "no condition fails on a bare object")
}

func TestAuditStoresWhatWasSentAndLogsThePatch(t *testing.T) {
	replica := serve(t, "microk8s")
	written := asWritten(t, driverIn("audit"))
	stored, warnings := dryRun(t, "default", driverIn("audit"))
	assert.Equal(t, written.Spec, stored.Spec)
	assert.Equal(t, written.Annotations, stored.Annotations)
	assert.Contains(t, warnings, "csi-tailor (audit): kubelet-root would change volumes[socket].hostPath.path")

	_, err := replica.MetricsWhenIdle(t.Context())
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(replica.Log()), "\n")
	var line struct{ Patch jsonpatch.Patch }
	for _, text := range lines {
		require.NoError(t, json.Unmarshal([]byte(text), &line), text)
	}
	patched, err := line.Patch.Apply(fixture.JSON(stored))
	require.NoError(t, err)
	enforced, _ := dryRun(t, "default", fixture.Driver())
	assert.Equal(t, enforced.Spec, fixture.Decode[*appsv1.DaemonSet](patched).Spec)
}

func gceClass(mode string, parameters map[string]string) *storagev1.StorageClass {
	class := &storagev1.StorageClass{
		TypeMeta: metav1.TypeMeta{APIVersion: "storage.k8s.io/v1", Kind: "StorageClass"}, ObjectMeta: metav1.ObjectMeta{Name: uniqueName()},
		Provisioner: "kubernetes.io/gce-pd", Parameters: parameters,
	}
	if mode != "" {
		class.Annotations = map[string]string{modeKey: mode}
	}
	return class
}

func TestChartOptsInClasses(t *testing.T) {
	for mode, entry := range map[string]string{"": "", "audit": "audit", "enforce": "enforce"} {
		t.Run("storageClasses.mode="+mode, func(t *testing.T) {
			calls := callCounter(t, serve(t, "managed", "--set", "storageClasses.mode="+mode))
			for _, c := range []struct{ provisioner, own, want string }{
				{"kubernetes.io/gce-pd", "", entry}, {"ceph.com/cephfs", "", entry}, {"Kubernetes.io/gce-pd", "", entry}, {"kubernetes.io/gce-pd", "disabled", ""},
				{"kubernetes.io/gce-pd", "audit", "audit"}, {"kubernetes.io/no-provisioner", "", ""}, {"pd.csi.storage.gke.io", "", ""},
			} {
				class := gceClass(c.own, nil)
				class.Provisioner = c.provisioner
				stored, err := cluster.Client.StorageV1().StorageClasses().Create(t.Context(), class, metav1.CreateOptions{DryRun: []string{"All"}})
				require.NoError(t, err)
				assert.Equal(t, c.want, calls(), c)
				assert.Equal(t, c.want == "enforce" && c.provisioner == "kubernetes.io/gce-pd", stored.Provisioner != c.provisioner, c)
			}
			dryRun(t, "default", driverIn(""))
			assert.Empty(t, calls())
		})
	}
}

func TestCorpusIsAcceptedAfterTailoring(t *testing.T) {
	dirs := fixture.Corpus(t)
	require.Contains(t, []int{3, 3 + 39}, len(dirs), "our own, and those of upstream")
	serve(t, "microk8s")
	ns := namespace(t, "")
	for _, dir := range dirs {
		var tailored bool
		for _, document := range fixture.Documents(t, filepath.Join(dir, "input.yaml")) {
			first := dryRunAny(t, ns, document.JSON, "enforce")
			tailored = tailored || strings.Contains(string(fixture.JSON(first)), fixture.MicroK8sRoot)
			assert.Equal(t, first.Object["spec"], dryRunAny(t, ns, fixture.JSON(first), "enforce").Object["spec"], "a second pass of %s", document.Name)
		}
		assert.True(t, tailored, dir)
	}
}

func TestFactsFollowTheCluster(t *testing.T) {
	replica := serve(t, "k0s")
	_, warnings := dryRun(t, "default", fixture.Driver())
	assert.Contains(t, warnings, fixture.K0sRoot+" is assumed")

	warns := func(text string, want bool, warnings func() string) {
		t.Helper()
		eventually(t, func() error {
			if got := warnings(); strings.Contains(got, text) != want {
				return fmt.Errorf("%q in %q: want %t", text, got, want)
			}
			return nil
		})
	}
	driver := func() string {
		_, warnings := dryRun(t, "default", fixture.Driver())
		return warnings
	}
	kubectl(t, "annotate", "node", "cp", "csi-tailor.io/kubelet-root=/data/$(reboot)")
	warns(`the root of node cp is unknown: Node annotation csi-tailor.io/kubelet-root: "/data/$(reboot)" has characters`, true, driver)
	kubectl(t, "annotate", "--overwrite", "node", "cp", "csi-tailor.io/kubelet-root=/data")
	warns("the kubelet's root is /data (Node annotation", true, driver)

	class := func() string {
		return cluster.Kubectl.With(fixture.JSON(gceClass("enforce", nil))).Run(t.Context(), "create", "--dry-run=server", "-f", "-").Stderr
	}
	const missing = "pd.csi.storage.gke.io is not installed"
	for _, manifest := range []string{
		`{"apiVersion":"storage.k8s.io/v1","kind":"CSIDriver","metadata":{"name":"pd.csi.storage.gke.io"},"spec":{}}`,
		`{"apiVersion":"storage.k8s.io/v1","kind":"CSINode","metadata":{"name":"cp"},"spec":{"drivers":[{"name":"pd.csi.storage.gke.io","nodeID":"a"}]}}`,
	} {
		warns(missing, true, class)
		require.NoError(t, cluster.Kubectl.With([]byte(manifest)).Run(t.Context(), "create", "-f", "-").Err)
		warns(missing, false, class)
		require.NoError(t, cluster.Kubectl.With([]byte(manifest)).Run(t.Context(), "delete", "-f", "-").Err)
	}
	assert.NotContains(t, replica.Log(), "forbidden")
}

func TestNotReadyUntilTheFactsHaveLoaded(t *testing.T) {
	install(t, cluster.Helm4)
	kubectl(t, "patch", "clusterrole", apiserver.Name, "--type=json", "-p", `[{"op":"replace","path":"/rules/0/resources","value":["none"]}]`)
	replica, err := cluster.StartReplica(t.Context())
	require.NoError(t, err)
	eventually(t, func() error {
		if expiry, err := replica.Metric(t.Context(), "csi_tailor_certificate_expiry_timestamp_seconds"); expiry == 0 {
			return fmt.Errorf("no certificate yet: %w", err)
		}
		return nil
	})
	require.ErrorContains(t, replica.Ready(t.Context()), "500")
	assert.Contains(t, replica.Log(), "the cluster's facts have not loaded")

	kubectl(t, "patch", "clusterrole", apiserver.Name, "--type=json", "-p", `[{"op":"replace","path":"/rules/0/resources","value":["nodes"]}]`)
	eventually(t, func() error { return replica.Ready(t.Context()) })
}
