//go:build kubelet

package kubelet_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/csi-tailor/csi-tailor/e2e/internal/apiserver"
	"github.com/csi-tailor/csi-tailor/e2e/internal/cli"
	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

func (s *story) helmUpgrade(helm cli.Command, ds *appsv1.DaemonSet) {
	s.Helper()
	chart := filepath.Join(cluster.Dir, s.ns)
	require.NoError(s, cli.WriteChart(chart, manifestOf(ds, csiDriver(s.driver), storageClass(s.ns, s.driver))))
	require.NoError(s, helm.Run(s.Context(), "upgrade", "--install", "driver", chart, "-n", s.ns).Err)
	s.awaitDriver()
}

func (s *story) onWebhook(args ...string) {
	s.Helper()
	s.kubectl(append(args, "-n", apiserver.Name)...)
}

func TestUpgradesDisturbNothing(t *testing.T) {
	s := newStory(t, "upgraded.example.test")
	ds := enforced(nodePlugin(s.driver, microK8s))
	s.helmUpgrade(cluster.Helm3, ds)
	s.consume("writer", microK8s, writeGreeting+"; while echo more >>/data/log; do sleep 0.2; done; rm /data/greeting")
	s.awaitWrite("writer")
	pods := s.driverPods()

	stop := s.repeat(func(ctx context.Context) error {
		time.Sleep(20 * time.Millisecond)
		return cluster.Probe(ctx)
	})
	s.onWebhook("rollout", "restart", "deployment/csi-tailor")
	s.helmUpgrade(cluster.Helm3, ds)
	s.onWebhook("rollout", "status", "deployment/csi-tailor", "--timeout=120s")
	s.eventually(func() error {
		if out := s.try("get", "pods", "-n", apiserver.Name, "-o", "jsonpath={..deletionTimestamp}"); out.Stdout != "" || out.Err != nil {
			return errors.New("an old replica is still there")
		}
		return nil
	})
	s.helmUpgrade(cluster.Helm3, ds)
	require.NoError(t, stop())
	assert.Equal(t, pods, s.driverPods())

	dir := s.volumeDir("writer")
	s.requireGreeting(dir)
	require.NoError(t, os.Remove(filepath.Join(dir, "log")))
	s.eventually(func() error {
		_, err := os.Stat(filepath.Join(dir, "log"))
		return err
	})
}

func TestEveryReplicaGone(t *testing.T) {
	s := newStory(t, "outage.example.test")
	s.installDriver(enforced(nodePlugin(s.driver, k0s)))
	s.kubectl("set", "env", "daemonset/driver", "STATE="+stock+"/state")
	s.awaitDriver()
	s.kubectl("rollout", "undo", "daemonset/driver")
	s.awaitDriver()

	s.onWebhook("scale", "deployment/csi-tailor", "--replicas=0")
	s.onWebhook("wait", "--for=delete", "pods", "--all", "--timeout=60s")
	require.ErrorContains(t, s.try("rollout", "restart", "daemonset/driver").Err, "failed calling webhook")
	before := s.driverPods()
	s.kubectl("delete", "pods", "-l", "app=driver")
	s.deliversData("during", k0s, "webhook-down")
	assert.NotEqual(t, before, s.driverPods())
	s.kubectl("delete", "daemonset/driver", "--cascade=orphan", "--timeout=60s")
	assert.Len(t, s.driverPods(), 1)

	s.onWebhook("scale", "deployment/csi-tailor", "--replicas=2")
	s.onWebhook("rollout", "status", "deployment/csi-tailor", "--timeout=120s")
	s.eventually(func() error { return cluster.Probe(t.Context()) })
}

// These are the steps of docs/operations.md.
func TestUninstall(t *testing.T) {
	for name, helm := range map[string]cli.Command{"Helm 3": cluster.Helm3, "Helm 4": cluster.Helm4} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, "kept.example.test")
			ds := enforced(nodePlugin(s.driver, microK8s))
			s.helmUpgrade(helm, ds)

			fixture.WriteRoot(&ds.Spec.Template.Spec, microK8s.root)
			s.helmUpgrade(helm, ds)
			require.NoError(t, cluster.Helm4.Run(t.Context(), "uninstall", apiserver.Name, "-n", apiserver.Name, "--wait").Err)
			s.onWebhook("delete", "secret", "csi-tailor-ca")
			defer func() { require.NoError(t, install(t.Context())) }()

			if name == "Helm 3" {
				s.paste(s.diagnosed("webhook-missing").Command("webhook-missing"))
			}

			before := s.driverPods()
			ds.Spec.Template.Labels["version"] = "2"
			ds.Spec.Selector.MatchLabels = map[string]string{"app": "driver"}
			s.helmUpgrade(helm, ds)
			assert.NotEqual(t, before, s.driverPods())
			s.deliversData("after", microK8s)
		})
	}
}
