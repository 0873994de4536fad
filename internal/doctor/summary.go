package doctor

import (
	"slices"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/rules"
)

func (e *examination) detected() []Detection {
	detections := []Detection{}
	positions := map[Detection]int{}
	for _, node := range e.inventory.Nodes {
		key := Detection{Distro: node.Distro, KubeletRoot: node.Root.Path, Certain: node.Root.Certain, Evidence: node.Root.Evidence}
		if _, seen := positions[key]; !seen {
			positions[key] = len(detections)
			detections = append(detections, key)
			detections[positions[key]].Example = node.Name
		}
		detections[positions[key]].Nodes++
	}
	return detections
}

func (e *examination) summary() Summary {
	s := Summary{Claims: len(e.claims), Pods: len(e.consumers)}
	drivers := map[string]bool{}
	for name := range e.facts.Drivers {
		drivers[name] = true
	}
	for _, p := range e.plugins {
		for _, name := range p.names() {
			drivers[name] = true
		}
		if e.dependsOnAssumedRoot(p.workload) {
			s.ConfirmRoot = e.probe("--annotate")
		}
	}
	s.Drivers = len(drivers)
	for _, w := range e.workloads {
		starting := slices.ContainsFunc(w.pods, func(p *workloadPod) bool { return p.waits() && !e.isStuck(&p.waiter, len(p.failures) > 0) })
		if rules.IsDriver(w.pod()) && (w.rollingOut || starting) {
			s.RollingOut = append(s.RollingOut, w.ref.String())
		}
	}
	for _, c := range e.consumers {
		if c.waits() && !e.isStuck(&c.waiter, false) {
			s.Starting++
		}
	}
	for _, c := range e.claims {
		if c.waits() && !e.awaitsConsumer(c) && !e.claimIsStuck(c) {
			s.Starting++
		}
	}
	return s
}

func (e *examination) dependsOnAssumedRoot(w *workload) bool {
	if own, _ := w.Setting(rules.KubeletRootKey); own != "" {
		return false
	}
	return slices.ContainsFunc(e.inventory.Nodes, func(node cluster.Node) bool { return !node.Root.Certain && whyNotOn(w.pod(), node.Node) == "" })
}
