package doctor

import (
	"slices"
	"strings"
	"time"

	"github.com/csi-tailor/csi-tailor/rules"
)

// namesOf returns the drivers that a workload registers. The manifest gives
// only an estimate, so a name counts as known where the cluster has it too.
func (e *examination) namesOf(w *workload) (known, estimated []string) {
	for _, r := range rules.Registrations(&w.Template.Spec) {
		if name, installed := r.Name(&w.Template.Spec, e.facts); installed && !slices.Contains(known, name) {
			known = append(known, name)
		} else {
			estimated = append(estimated, name)
		}
	}
	return known, estimated
}

// plugin is a node plugin with its names.
type plugin struct {
	*workload
	known, estimated []string
}

func (e *examination) plugins() (plugins []plugin, claimed map[string]bool) {
	claimed = map[string]bool{}
	for _, w := range e.workloads {
		known, estimated := e.namesOf(w)
		for _, name := range known {
			claimed[name] = true
		}
		if len(known)+len(estimated) > 0 {
			plugins = append(plugins, plugin{w, known, estimated})
		}
	}
	return plugins, claimed
}

// registeredBy returns the drivers on a node that are, or for all we know may be, a plugin's.
func (e *examination) registeredBy(p plugin, node string, claimed map[string]bool) []string {
	var names []string
	for _, driver := range e.inventory.Registered[node] {
		if slices.Contains(p.known, driver.Name) || len(p.estimated) > 0 && !claimed[driver.Name] {
			names = append(names, driver.Name)
		}
	}
	return names
}

// startUp is how long a new pod gets to register.
const startUp = 15 * time.Second

func (e *examination) checkRegistrations(plugins []plugin, claimed map[string]bool) {
	for _, p := range plugins {
		var missing []string
		for _, pod := range p.pods {
			if e.saw("csinodes") && e.now.Sub(pod.created) > startUp && len(e.registeredBy(p, pod.node, claimed)) < len(p.known)+len(p.estimated) {
				missing = append(missing, "Node "+pod.node)
			}
		}
		if len(missing) == 0 {
			continue
		}
		e.add(Finding{
			ID: "driver-not-registered", Severity: Error, Object: p.ref, Affected: missing,
			Cause: "It has a pod on these nodes, but their CSINodes lack " + strings.Join(slices.Concat(p.known, p.estimated), " or ") + ", so no volume can be mounted there.",
			Fix: []Step{
				{"Mend any other finding for it. If there is none, read the registrar's log:", e.kubectl(slices.Concat([]string{"logs"}, p.ref.args(), []string{"-c", rules.Registrations(&p.Template.Spec)[0].Container})...)},
				{"And check that the kubelet's root is what it seems:", e.onNode("probe")},
			},
		})
	}
}
