//go:build kubelet

package kubelet_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// program mounts some of the kubelet's directories at their stock paths, and is told of none.
func program(on *node, dirs ...string) *appsv1.DaemonSet {
	ds := nodePlugin("unused", on)
	pod := &ds.Spec.Template.Spec
	pod.Containers, pod.Volumes = []corev1.Container{{Name: "program", Image: toolsImage}}, nil
	for i, dir := range dirs {
		name := string(rune('a' + i))
		pod.Volumes = append(pod.Volumes, hostPath(name, stock+"/"+dir))
		pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: stock + "/" + dir})
	}
	return ds
}

func TestProgramWithABuiltInPath(t *testing.T) {
	s := newStory(t, "")
	s.apply(program(k0s, "pod-resources"))
	s.awaitDriver()
	assert.ErrorContains(t, s.try("exec", "daemonset/driver", "--", "exporter").Err, "no such file or directory")

	s.kubectl("annotate", "daemonset/driver", "csi-tailor.io/mode=enforce")
	s.awaitDriver()
	s.await(s.ns+"/driver-", "exec", "daemonset/driver", "--", "exporter")
	s.isHealthy()
}

func TestDRADriverIsLeftAlone(t *testing.T) {
	s := newStory(t, "")
	s.kubectl("label", "namespace", s.ns, "csi-tailor.io/mode=enforce")
	assert.Contains(t, s.apply(program(microK8s, "plugins", "plugins_registry")), "its socket's path is built in")
	stored := s.kubectl("get", "daemonset/driver", "-o", "yaml")
	assert.NotContains(t, stored, microK8s.root)
	assert.NotContains(t, stored, "csi-tailor.io/record")
	s.awaitDriver()
	// The link serves it here.
	s.isHealthy()
}

func TestAGuessLeavesAServingDriverAlone(t *testing.T) {
	s := newStory(t, "serving.example.test")
	s.installDriver(nodePlugin(s.driver, mke))
	s.consume("app", mke, writeGreeting)
	s.awaitWrite("app")
	command := s.diagnosed("root-unknown").Command("root-unknown")

	pods := s.driverPods()
	assert.Contains(t, s.try("annotate", "daemonset/driver", "csi-tailor.io/mode=enforce").Stderr, s.driver+" is registered")
	s.awaitDriver()
	assert.Equal(t, pods, s.driverPods())

	defer s.kubectl("annotate", "nodes", "--all", "csi-tailor.io/kubelet-root-")
	s.paste(command)
	s.deliversData("late", mke)
}
