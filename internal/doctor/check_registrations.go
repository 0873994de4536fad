package doctor

import (
	"cmp"
	"strings"
	"time"

	"github.com/csi-tailor/csi-tailor/rules"
)

// startUp is how long a new pod gets to register.
const startUp = 15 * time.Second

func checkRegistrations(e *examination) (findings []Finding) {
	for _, p := range e.plugins {
		f := driverNotRegistered.about(p.ref, "It has a pod on these nodes, but their CSINodes lack "+strings.Join(p.names(), " or ")+", so no volume can be mounted there.",
			Step{"Mend any other finding for it. If there is none, read the registrar's log:", e.kubectlOn("logs", p.ref, "-c", rules.Registrations(p.pod())[0].Container)},
			Step{"And check that the kubelet's root is what it seems:", e.probe()})
		var ended string
		for _, pod := range p.pods {
			// A pod that has not started is another check's.
			started := pod.node != "" && (!pod.waits() || !pod.reported) && (e.nodes[pod.node] != nil || !e.someNodes)
			if started && e.saw("csinodes") && e.now.Sub(pod.created) > startUp && len(e.registeredBy(p, pod.node)) < len(p.names()) {
				f.Affected = append(f.Affected, "Node "+pod.node)
				ended = cmp.Or(ended, pod.ended)
			}
		}
		if ended != "" {
			f.Cause += " A pod there has ended." + says(ended)
		}
		if len(f.Affected) > 0 {
			findings = append(findings, f)
		}
	}
	return findings
}
