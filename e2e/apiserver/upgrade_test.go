package apiserver_test

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/json"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	distros "github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
)

// asReleased runs a function during which new replicas are the released binary.
func asReleased(t *testing.T, run func()) {
	dir := filepath.Join(cluster.Dir, "released")
	const build = `test -e "$1/csi-tailor" || { mkdir -p "$1" && git archive "$(cat e2e/released-commit)" | tar -C "$1" -x && go -C "$1" build ./cmd/csi-tailor; }`
	built := cli.Command{Path: "sh", Dir: fixture.Path(), Env: []string{"CGO_ENABLED=0"}}.Run(t.Context(), "-c", build, "sh", dir)
	require.NoError(t, built.Err, "the upgrade tests need the repository's history")
	today := cluster.Tailor.Path
	defer func() { cluster.Tailor.Path = today }()
	cluster.Tailor.Path = filepath.Join(dir, "csi-tailor")
	run()
}

func corpusObjects(t *testing.T) (byDriver [][]fixture.Document) {
	for _, dir := range fixture.Corpus(t) {
		var objects []fixture.Document
		for _, document := range fixture.Documents(t, filepath.Join(dir, "input.yaml")) {
			if tailor.Supports(document.GroupVersionKind()) {
				objects = append(objects, document)
			}
		}
		byDriver = append(byDriver, objects)
	}
	return byDriver
}

// The patch holds the record.
func TestPatchesEqualTheReleasedOnes(t *testing.T) {
	install(t, cluster.Helm4)
	setNodes(t, "empty")
	// The replicas are the test's own, on loopback.
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	defer client.CloseIdleConnections()
	patch := func(replica *apiserver.Replica, document fixture.Document) string {
		review := fixture.Decode[admissionv1.AdmissionReview](fixture.Review(document.JSON))
		review.Request.Kind = metav1.GroupVersionKind(document.GroupVersionKind())
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+replica.Address+"/mutate/enforce", bytes.NewReader(fixture.JSON(review)))
		require.NoError(t, err)
		response, err := client.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		require.NoError(t, json.NewDecoder(response.Body).Decode(&review))
		require.True(t, review.Response.Allowed, document.Name)
		return string(review.Response.Patch)
	}
	var patched int
	drivers := corpusObjects(t)
	for _, distro := range distros.Distros() {
		var released *apiserver.Replica
		var err error
		asReleased(t, func() { released, err = cluster.StartReplica(t.Context(), "--distro="+distro.Name) })
		require.NoError(t, err)
		today, err := cluster.StartReplica(t.Context(), "--distro="+distro.Name)
		require.NoError(t, err)
		eventually(t, func() error { return released.Ready(t.Context()) })
		eventually(t, func() error { return today.Ready(t.Context()) })
		for _, objects := range drivers {
			for _, document := range objects {
				want := patch(released, document)
				patched += min(len(want), 1)
				assert.JSONEq(t, cmp.Or(want, "[]"), cmp.Or(patch(today, document), "[]"), "%s on %s", document.Name, distro.Name)
			}
		}
		client.CloseIdleConnections()
		require.NoError(t, cluster.StopReplicas())
	}
	assert.Greater(t, patched, len(drivers))
}

func withoutWriteTime(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	object.SetResourceVersion("")
	managers := object.GetManagedFields()
	for i := range managers {
		managers[i].Time = nil
	}
	object.SetManagedFields(managers)
	return object
}

func TestUpgradeFromTheReleaseRestartsNothing(t *testing.T) {
	type workload struct {
		path     string
		manifest *unstructured.Unstructured
		stored   *unstructured.Unstructured
	}
	apply := func(w workload) *unstructured.Unstructured {
		data, err := cluster.Client.AppsV1().RESTClient().Patch("application/apply-patch+yaml").AbsPath(w.path).Param("fieldManager", "author").
			Body(fixture.JSON(w.manifest)).SetHeader("Accept", "application/json").DoRaw(t.Context())
		require.NoError(t, err, "%s: %s", w.path, data)
		return fixture.Decode[*unstructured.Unstructured](data)
	}
	asReleased(t, func() { serve(t, "microk8s") })
	ns := namespace(t, "")
	defer kubectl(t, "delete", "daemonsets,deployments,statefulsets", "--all", "-n", ns, "--wait=false")
	create := func(document fixture.Document, annotations map[string]string) workload {
		w := workload{manifest: fixture.Decode[*unstructured.Unstructured](document.JSON)}
		w.manifest.SetName(uniqueName())
		w.manifest.SetNamespace("")
		w.manifest.SetAnnotations(annotations)
		w.path = resourcePath(ns, document.Kind) + "/" + w.manifest.GetName()
		w.stored = apply(w)
		return w
	}
	// Kubernetes 1.29 stores a new time for an unchanged apply of some manifests, with no webhook involved.
	// A copy that has not opted in shows which.
	var workloads, controls []workload
	for _, objects := range corpusObjects(t) {
		for _, document := range objects {
			controls = append(controls, create(document, nil))
			workloads = append(workloads, create(document, map[string]string{modeKey: "enforce"}))
		}
	}

	require.NoError(t, cluster.StopReplicas())
	_, err := cluster.Serve(t.Context(), 1)
	require.NoError(t, err)
	for i, w := range workloads {
		reapplied := apply(w)
		assert.Equal(t, withoutWriteTime(w.stored), withoutWriteTime(reapplied), w.path)
		if control := controls[i]; apply(control).GetResourceVersion() == control.stored.GetResourceVersion() {
			assert.Equal(t, w.stored.GetResourceVersion(), reapplied.GetResourceVersion(), w.path)
		} else {
			t.Logf("%s: the API server writes this manifest anew by itself", w.path)
		}
		if w.manifest.GetKind() != "StorageClass" {
			written := dryRunAny(t, apiserver.Name, fixture.JSON(w.manifest), "disabled")
			w.manifest.SetAnnotations(map[string]string{modeKey: "disabled"})
			assert.Equal(t, written.Object["spec"], apply(w).Object["spec"], "%s, disabled", w.path)
		}
	}
}
