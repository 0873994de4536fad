package cluster

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

var pluginDir = regexp.MustCompile(`(kubelet/+(csi-)?plugins|/plugins_registry)(/|$)`)

// CoveredByNamespace reports whether a namespace's label opts a workload in: a
// CSI driver or another kubelet plugin. It is the twin of the chart's csi-workload condition.
func CoveredByNamespace(pod *corev1.PodSpec) bool {
	for field, value := range rules.Strings(pod) {
		onCommandLine := field.Kind == rules.Command || field.Kind == rules.Args
		if onCommandLine && strings.Contains(*value, "-csi-address") || field.Kind == rules.HostPath && pluginDir.MatchString(*value) {
			return true
		}
	}
	return false
}

var inTreeProvisioner = regexp.MustCompile(`(?i)^(kubernetes[.]io/|ceph[.]com/cephfs$)`)

// CoveredByClassMode reports whether the chart's storageClasses.mode opts a class in. It is the twin of the chart's mode condition.
func CoveredByClassMode(provisioner string) bool {
	return inTreeProvisioner.MatchString(provisioner) && provisioner != "kubernetes.io/no-provisioner" && provisioner != "kubernetes.io/host-path"
}
