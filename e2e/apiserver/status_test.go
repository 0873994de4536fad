package apiserver_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/status"
)

func withMode(ds *appsv1.DaemonSet, mode string) *appsv1.DaemonSet {
	ds.Annotations = map[string]string{modeKey: mode}
	return ds
}

func enforced(ds *appsv1.DaemonSet) *appsv1.DaemonSet { return withMode(ds, "enforce") }

func readStatus(t *testing.T, exitCode int, args ...string) status.Report {
	t.Helper()
	result := cluster.Tailor.Run(t.Context(), append([]string{"status", "-o", "json"}, args...)...)
	require.Equal(t, exitCode, result.ExitCode, result.Stdout+result.Stderr)
	return fixture.Decode[status.Report]([]byte(result.Stdout))
}

// shows requires the one row of a namespace's table.
func (r *release) shows(t *testing.T, exitCode int, want string) {
	t.Helper()
	objects := readStatus(t, exitCode, "-n", r.ns).Objects
	require.Len(t, objects, 1)
	o := objects[0]
	assert.Equal(t, want, fmt.Sprintf("%s by %s: %s %s", o.Mode, o.ModeFrom, o.State, o.KubeletRoot))
}

func TestStatusFollowsADriver(t *testing.T) {
	r := newRelease(t, clientSide)
	assert.False(t, readStatus(t, 1, "-n", r.ns).Webhook.Installed)
	serveVisibly(t, "microk8s")
	r.apply(t, plainDriver())
	report := readStatus(t, 0, "-n", r.ns)
	assert.Equal(t, "answers the API server", report.Webhook.Message)
	assert.Empty(t, report.Objects)

	kubectl(t, "label", "namespace", r.ns, modeKey+"=audit")
	r.shows(t, 0, "audit by namespace label: would-change "+fixture.MicroK8sRoot)
	audit := cluster.Tailor.Run(t.Context(), "status", "ds/driver", "-n", r.ns).Stdout
	assert.Regexp(t, `(?s)kubelet-root: [^\n]*microk8s.*volumes\[pods\].*\n\+ +path: `+fixture.MicroK8sRoot+"/pods\n", audit)
	kubectl(t, "label", "--overwrite", "namespace", r.ns, modeKey+"=enforce")
	r.shows(t, 0, "enforce by namespace label: waiting-for-write "+fixture.MicroK8sRoot)
	pending := readStatus(t, 0, "-n", r.ns).Objects[0].PendingDiff
	r.kubectl(t, "label", "daemonset/driver", modeKey+"=enforce")
	r.shows(t, 0, "enforce by label: tailored "+fixture.MicroK8sRoot)
	assert.Equal(t, pending, readStatus(t, 0, "-n", r.ns).Objects[0].Diff, "it did what it said")
	assert.Contains(t, cluster.Tailor.Run(t.Context(), "uninstall-check").Err.Error(), "DaemonSet "+r.ns+"/driver")

	r.kubectl(t, "annotate", "daemonset/driver", modeKey+"=audit")
	r.shows(t, 0, "enforce by its record: tailored "+fixture.MicroK8sRoot)
	setNodes(t, "k0s")
	r.shows(t, 1, "enforce by its record: stale "+fixture.MicroK8sRoot)
	assert.Contains(t, readStatus(t, 1, "-n", r.ns).Objects[0].PendingDiff, fixture.K0sRoot)

	setNodes(t, "mixed")
	r.kubectl(t, "delete", "daemonset/driver")
	r.apply(t, enforced(plainDriver()))
	r.shows(t, 1, "enforce by annotation: refused ")
	setNodes(t, "k3s")
	r.shows(t, 0, "enforce by annotation: unchanged ")

	require.NoError(t, cluster.StopReplicas())
	assert.Contains(t, readStatus(t, 1, "-n", r.ns).Webhook.Message, "failed calling webhook")
	// The dry run is now rejected for a reason of its own.
	create(t, r.ns, "{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: other.test, metadata: {name: csi-tailor-status}}")
	defer kubectl(t, "delete", "storageclass", "csi-tailor-status")
	assert.False(t, readStatus(t, 1, "-n", r.ns).Webhook.Healthy)
}

func TestStatusKnowsTheChartsValues(t *testing.T) {
	r := newRelease(t, clientSide)
	serveVisibly(t, "microk8s", "--set", "storageClasses.mode=enforce,mode=audit")
	create(t, r.ns, "{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: kubernetes.io/gce-pd, metadata: {name: "+r.ns+"}}")
	defer kubectl(t, "delete", "storageclass", r.ns)
	class := readStatus(t, 0, "sc/"+r.ns).Objects[0]
	assert.Equal(t, "audit by chart's mode: would-change", fmt.Sprintf("%s by %s: %s", class.Mode, class.ModeFrom, class.State))
	assert.Contains(t, class.PendingDiff, "+provisioner: pd.csi.storage.gke.io")
}

func TestWebhookNamespaces(t *testing.T) {
	c, inside := newClinic(t), newRelease(t, clientSide)
	serveVisibly(t, "microk8s")
	c.apply(t, fixture.Driver())
	require.NoError(t, cluster.Install(t.Context(), cluster.Helm4, "--set", "webhook.namespaces={"+inside.ns+"}").Err)
	eventually(t, func() error {
		if stored, _ := dryRun(t, c.ns, fixture.Driver()); strings.Contains(template(stored), fixture.MicroK8sRoot) {
			return errors.New("it is still asked")
		}
		return nil
	})
	live, _ := inside.apply(t, fixture.Driver())
	assert.Contains(t, template(live), fixture.MicroK8sRoot)
	inside.shows(t, 0, "enforce by annotation: tailored "+fixture.MicroK8sRoot)
	c.shows(t, 1, "enforce by annotation: out-of-scope "+fixture.MicroK8sRoot)
	c.finds("out-of-scope")
	assert.ErrorContains(t, render(t, cluster.Helm4, "--set", "webhook.namespaces={"+apiserver.Name+"}").Err, "leave that out")
}

func TestEventsTellOnlyWhatIsNew(t *testing.T) {
	replica := serve(t, "microk8s")
	r := newRelease(t, serverSide)
	dryRun(t, r.ns, fixture.Driver())
	r.apply(t, withMode(plainDriver(), "audit"))
	r.apply(t, enforced(plainDriver()))
	r.apply(t, enforced(plainDriver()))
	r.kubectl(t, "label", "daemonset/driver", "a=b")
	setNodes(t, "k0s")
	r.kubectl(t, "label", "daemonset/driver", "c=d")
	r.apply(t, withMode(plainDriver(), "disabled"))
	setNodes(t, "mixed")
	r.apply(t, enforced(plainDriver()))
	eventually(t, func() error {
		// Their names end in their times.
		got := r.kubectl(t, "get", "events", "-o", "jsonpath={range .items[*]}{.reason}:{.count} {end}").Stdout
		if got != "WouldTailor:1 Tailored:1 StaleDecision:1 Restored:1 Refused:1 " {
			return errors.New(got)
		}
		return nil
	})
	assert.Regexp(t, `Tailored .*kubelet-root changed`, r.kubectl(t, "describe", "daemonset/driver").Stdout)
	assert.Contains(t, r.kubectl(t, "events", "--for", "daemonset/driver").Stdout, "WouldTailor")

	setNodes(t, "microk8s")
	busy := newRelease(t, serverSide)
	for range 30 {
		busy.apply(t, withMode(plainDriver(), "audit"))
	}
	busy.apply(t, enforced(plainDriver()))
	eventually(t, func() error {
		// The first is the create's, when the object had no UID.
		if got := busy.kubectl(t, "get", "events", "-o", "jsonpath={.items[*].reason}").Stdout; got != "WouldTailor WouldTailor Tailored" {
			return errors.New("after a repeated audit: " + got)
		}
		return nil
	})

	// Admission does not depend on them.
	require.NoError(t, cluster.Install(t.Context(), cluster.Helm4, "--set", "events.enabled=false").Err)
	eventually(t, func() error {
		live, _ := newRelease(t, serverSide).apply(t, fixture.Driver())
		require.Contains(t, template(live), fixture.MicroK8sRoot)
		if !strings.Contains(replica.Log(), "events is forbidden") {
			return errors.New("it may still write events")
		}
		return nil
	})
}
