package rules_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

func TestRegistrationNamesItsDriver(t *testing.T) {
	for _, endpoint := range []string{
		"/var/lib/kubelet/plugins/a.example.test/csi.sock", "unix:///run/a.example.test/csi.sock",
		`C:\var\lib\kubelet\plugins\a.example.test\csi.sock`, `C:\\var\\lib\\kubelet\\plugins\\a.example.test\\csi.sock`,
	} {
		pod := &corev1.PodSpec{Containers: []corev1.Container{{Args: []string{"--kubelet-registration-path=" + endpoint}}}}
		assert.Equal(t, "a.example.test", rules.Registrations(pod)[0].Driver, endpoint)
	}
}
