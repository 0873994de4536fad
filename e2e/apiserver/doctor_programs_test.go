package apiserver_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

// program is no driver. It mounts some of the kubelet's directories at their stock paths.
func program(dirs ...string) *appsv1.DaemonSet {
	ds := plainWorkload(corev1.PodSpec{})
	pod := &ds.Spec.Template.Spec
	for i, dir := range dirs {
		name, path := fmt.Sprint("v", i), fixture.StockRoot+"/"+dir
		pod.Volumes = append(pod.Volumes, fixture.HostPath(name, path))
		pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
	}
	return ds
}

func TestDoctorReportsAProgramOnlyWhereItCannotWork(t *testing.T) {
	backup, provider := program("pods", "plugins"), program("pods")
	backup.Spec.Template.Spec.Containers[0].VolumeMounts[0].MountPath = "/host_pods"
	provider.Spec.Template.Spec.Volumes = append(provider.Spec.Template.Spec.Volumes, fixture.HostPath("providers", "/var/run/secrets-store-csi-providers"))
	for _, nodes := range []string{"microk8s", "k0s"} {
		setNodes(t, nodes)
		for _, ds := range []*appsv1.DaemonSet{backup, provider, program("plugins", "plugins_registry")} {
			c := newClinic(t)
			c.apply(t, ds)
			if nodes == "microk8s" && ds != provider {
				c.finds()
				continue
			}
			f := c.finds("wrong-root").Finding("wrong-root")
			assert.NotContains(t, f.Cause+f.Fix[0].Text, "driver")
		}
	}
}

// An earlier version tailored a program as if it said keep-stock-mounts: "false".
func TestDoctorOnAProgramThatAnEarlierVersionTailored(t *testing.T) {
	const keep = "csi-tailor.io/keep-stock-mounts"
	clinics := map[string]clinic{"stale-record": newClinic(t), "wrong-root": newClinic(t)}
	t.Run("earlier", func(t *testing.T) {
		serve(t, "microk8s")
		for id, ds := range map[string]*appsv1.DaemonSet{"stale-record": program("pod-resources"), "wrong-root": program("plugins", "plugins_registry")} {
			ds.Annotations = map[string]string{modeKey: "enforce", keep: "false"}
			clinics[id].apply(t, ds)
		}
	})
	for _, c := range clinics {
		eventually(t, func() error {
			return cluster.Kubectl.Run(t.Context(), "annotate", "-n", c.ns, "daemonset/driver", keep+"-").Err
		})
	}
	serveVisibly(t, "microk8s")
	for id, c := range clinics {
		c.paste(c.finds(id).Command(id))
		c.finds()
		assert.Equal(t, fixture.StockRoot, c.live(t).Spec.Template.Spec.Containers[0].VolumeMounts[0].MountPath[:len(fixture.StockRoot)])
	}
}
