// Package apiserver_test tests csi-tailor through a real API server, kubectl and Helm.
package apiserver_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

const (
	modeKey   = "csi-tailor.io/mode"
	recordKey = "csi-tailor.io/record"
)

// The tests share one cluster, so only their subtests may run in parallel.
var cluster *apiserver.Cluster

func TestMain(m *testing.M) {
	var err error
	if cluster, err = apiserver.Start(context.Background(), nil); err != nil {
		fmt.Fprintln(os.Stderr, "FAIL: the API server tests cannot run:", err)
		os.Exit(1)
	}
	code := m.Run()
	if err := cluster.Stop(); err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		code = 1
	}
	os.Exit(code)
}

// serve installs the chart for one test, on the nodes of a fixture.
func serve(t *testing.T, nodes string, values ...string) *apiserver.Replica {
	t.Helper()
	install(t, cluster.Helm4, values...)
	setNodes(t, nodes)
	replicas, err := cluster.Serve(t.Context(), 1)
	require.NoError(t, err)
	return replicas[0]
}

func install(t *testing.T, helm cli.Command, values ...string) {
	t.Helper()
	require.NoError(t, cluster.Install(t.Context(), helm, values...).Err)
	t.Cleanup(func() {
		require.NoError(t, cluster.StopReplicas())
		require.NoError(t, helm.Run(context.Background(), "uninstall", apiserver.Name, "-n", apiserver.Name, "--ignore-not-found").Err)
		require.NoError(t, cluster.Kubectl.Run(context.Background(), "delete", "secret", "csi-tailor-ca", "-n", apiserver.Name, "--ignore-not-found").Err)
	})
}

func setNodes(t *testing.T, name string) {
	t.Helper()
	require.NoError(t, cluster.SetNodes(t.Context(), fixture.Cluster(name)...))
}

var names atomic.Int64

func uniqueName() string { return fmt.Sprint("t", names.Add(1)) }

// namespace makes one, with a mode label unless that is empty.
func namespace(t *testing.T, mode string) string {
	t.Helper()
	ns := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: uniqueName()}}
	if mode != "" {
		ns.Labels = map[string]string{modeKey: mode}
	}
	_, err := cluster.Client.CoreV1().Namespaces().Create(t.Context(), ns, metav1.CreateOptions{})
	require.NoError(t, err)
	return ns.Name
}

func kubectl(t *testing.T, args ...string) cli.Result {
	t.Helper()
	result := cluster.Kubectl.Run(t.Context(), args...)
	require.NoError(t, result.Err)
	return result
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	require.NoError(t, apiserver.Eventually(t.Context(), check))
}

// dryRun returns what creating a DaemonSet would store, and the warnings.
func dryRun(t *testing.T, ns string, ds *appsv1.DaemonSet) (*appsv1.DaemonSet, string) {
	t.Helper()
	ds = ds.DeepCopy()
	ds.Name = "dry-run"
	result := cluster.Client.AppsV1().RESTClient().Post().Namespace(ns).Resource("daemonsets").Param("dryRun", "All").Body(ds).Do(t.Context())
	var stored appsv1.DaemonSet
	require.NoError(t, result.Into(&stored))
	var warnings []string
	for _, warning := range result.Warnings() {
		warnings = append(warnings, warning.Text)
	}
	return &stored, strings.Join(slices.DeleteFunc(warnings, func(w string) bool { return !strings.HasPrefix(w, "csi-tailor") }), "\n")
}

func resourcePath(ns, kind string) string {
	resources := map[string]string{"StorageClass": "/apis/storage.k8s.io/v1/storageclasses", "CSIDriver": "/apis/storage.k8s.io/v1/csidrivers"}
	return cmp.Or(resources[kind], "/apis/apps/v1/namespaces/"+ns+"/"+strings.ToLower(kind)+"s")
}

// dryRunAny is unstructured, so that fields which our types lack are sent too.
func dryRunAny(t *testing.T, ns string, manifest []byte, mode string) *unstructured.Unstructured {
	t.Helper()
	object := fixture.Decode[*unstructured.Unstructured](manifest)
	object.SetNamespace("")
	object.SetAnnotations(map[string]string{modeKey: mode})
	data, err := cluster.Client.AppsV1().RESTClient().Post().AbsPath(resourcePath(ns, object.GetKind())).Param("dryRun", "All").Body(fixture.JSON(object)).
		SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").DoRaw(t.Context())
	require.NoError(t, err, "%s: %s", object.GetName(), data)
	return fixture.Decode[*unstructured.Unstructured](data)
}

// asWritten returns a DaemonSet with the API server's defaults and nothing else.
func asWritten(t *testing.T, ds *appsv1.DaemonSet) *appsv1.DaemonSet {
	t.Helper()
	stored, _ := dryRun(t, apiserver.Name, ds)
	return stored
}

func template(ds *appsv1.DaemonSet) string { return string(fixture.JSON(ds.Spec.Template)) }

func driverWith(edit func(*appsv1.DaemonSet)) *appsv1.DaemonSet {
	ds := fixture.Driver()
	edit(ds)
	return ds
}

func driverIn(mode string) *appsv1.DaemonSet {
	return driverWith(func(ds *appsv1.DaemonSet) {
		if ds.Annotations[modeKey] = mode; mode == "" {
			ds.Annotations = nil
		}
	})
}
