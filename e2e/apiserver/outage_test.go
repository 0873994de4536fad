package apiserver_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

func TestOutage(t *testing.T) {
	serve(t, "microk8s")
	releases := newReleases(t)
	each(t, "install", releases, func(t *testing.T, r *release) {
		r.apply(t, fixture.Driver())
		r.apply(t, driverIn(""))
	})
	controller := newRelease(t, clientSide)
	require.NoError(t, controller.send(t, manifestOf(driverWith(func(ds *appsv1.DaemonSet) { ds.Kind = "Deployment" }))).Err)
	class := gceClass("enforce", nil)
	require.NoError(t, controller.send(t, fixture.JSON(class)).Err)
	kubectl(t, "label", "namespace", "kube-system", modeKey+"=enforce")
	defer kubectl(t, "label", "namespace", "kube-system", modeKey+"-")
	require.NoError(t, cluster.StopReplicas())

	const refused = "failed calling webhook"
	each(t, "tailored and enforced objects refuse writes", releases, func(t *testing.T, r *release) {
		before := r.live(t)
		require.ErrorContains(t, r.send(t, manifestOf(driverIn(""))).Err, refused)
		assert.Equal(t, before.Spec, r.live(t).Spec)
		require.ErrorContains(t, newRelease(t, r.tool).send(t, manifestOf(fixture.Driver())).Err, refused)
	})
	each(t, "audited and other objects go through", releases, func(t *testing.T, r *release) {
		other := newRelease(t, r.tool)
		for _, mode := range []string{"", "audit", "disabled"} {
			other.apply(t, driverIn(mode))
		}
	})

	system := &release{tool: clientSide, ns: "kube-system"}
	require.ErrorContains(t, system.send(t, manifestOf(driverIn(""))).Err, refused)
	require.ErrorContains(t, controller.send(t, fixture.JSON(class)).Err, refused)
	require.NoError(t, controller.send(t, fixture.JSON(gceClass("", nil))).Err)
	dryRun(t, namespace(t, "audit"), driverIn(""))
	system.kubectl(t, "create", "deployment", "coredns", "--image=a", "--dry-run=server")
	dryRun(t, "kube-system", plainWorkload(corev1.PodSpec{Volumes: []corev1.Volume{fixture.HostPath("multus", fixture.StockRoot)}}))
	controller.kubectl(t, "scale", "deployment/driver", "--replicas=5")

	// The garbage collector does not run here, so these are its writes: it frees
	// the dependents of an orphaning owner, and then takes off the finalizer.
	const collector = "system:serviceaccount:kube-system:generic-garbage-collector"
	controller.kubectl(t, "patch", "deployment/driver", "--as", collector, "--as-group", "system:masters", "-p", `{"metadata":{"labels":{"a":"b"}}}`)
	for i, cascade := range []string{"orphan", "foreground", "background"} {
		r := releases[i]
		r.kubectl(t, "delete", "daemonset/driver", "--cascade="+cascade, "--wait=false")
		if cascade != "background" {
			r.kubectl(t, "patch", "daemonset/driver", "-p", `{"metadata":{"finalizers":null}}`)
		}
		assert.Empty(t, r.kubectl(t, "get", "daemonsets", "-o", "name").Stdout)
	}
	kubectl(t, "delete", "storageclass", class.Name)
}

func TestRequestTooLargeToRead(t *testing.T) {
	replica := serve(t, "microk8s")
	create := func(mode string) error {
		ds := driverIn(mode)
		// The API server escapes each of these to six bytes.
		ds.Spec.Template.Spec.Containers[0].Args = []string{strings.Repeat("<", 1_300_000)}
		body := strings.ReplaceAll(string(fixture.JSON(ds)), `\u003c`, "<")
		return cluster.Kubectl.With([]byte(body)).Run(t.Context(), "create", "--raw", "/apis/apps/v1/namespaces/default/daemonsets?dryRun=All", "-f", "-").Err
	}
	require.NoError(t, create("audit"))
	require.ErrorContains(t, create("enforce"), "the limit is 7 MiB")
	errorCount, err := replica.Metric(t.Context(), "csi_tailor_requests_total", `mode="enforce"`, `outcome="error"`)
	require.NoError(t, err)
	assert.Positive(t, errorCount)
}
