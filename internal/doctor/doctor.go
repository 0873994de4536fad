// Package doctor reads a cluster and says what keeps its CSI drivers from working.
package doctor

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
)

// Options configures Examine.
type Options struct {
	// Overrides default to those of the installed webhook.
	Overrides cluster.Overrides
	// Namespace limits the namespaced objects that are read. Empty means all.
	Namespace string
	Progress  io.Writer
	// Program and ConnectionFlags go into the commands that findings print.
	Program, ConnectionFlags []string
}

// Examine only reads. What it may not read, it lists in the report.
func Examine(ctx context.Context, client kubernetes.Interface, options Options) (*Report, error) {
	s, err := gather(ctx, client, options)
	if err != nil {
		return nil, err
	}
	e := &examination{snapshot: s, Options: options, now: time.Now(), report: &Report{Findings: []Finding{}, NotChecked: s.notChecked}}
	e.report.Detected = e.detected()
	for _, w := range s.workloads {
		e.checkWorkload(w)
	}
	plugins, claimed := e.plugins()
	e.checkRegistrations(plugins, claimed)
	e.checkDataAtRisk(plugins, claimed)
	// The advice on classes depends on the webhook's findings.
	e.checkWebhook()
	e.checkClasses()
	e.checkStuckPods()
	slices.SortStableFunc(e.report.Findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity))
	})
	return e.report, nil
}

type examination struct {
	*snapshot
	Options
	now    time.Time
	report *Report
}

func (e *examination) add(f Finding) { e.report.Findings = append(e.report.Findings, f) }

func (e *examination) kubectl(args ...string) string {
	return terminal.Command(slices.Concat([]string{"kubectl"}, e.ConnectionFlags, args)...)
}

func (e *examination) tailor(args ...string) string {
	return terminal.Command(slices.Concat(e.Program, args, e.ConnectionFlags)...)
}

// onNode is tailor for a command that runs a pod, and so needs an image.
func (e *examination) onNode(args ...string) string {
	if e.installation == nil {
		args = append(args, "--image=IMAGE")
	}
	return e.tailor(args...)
}

func (e *examination) detected() []Detection {
	detections := []Detection{}
	positions := map[Detection]int{}
	for _, node := range e.inventory.Nodes {
		key := Detection{Distro: node.Distro, KubeletRoot: node.Root.Path, Certain: node.Root.Certain, Evidence: node.Root.Evidence}
		if _, seen := positions[key]; !seen {
			positions[key] = len(detections)
			key.Example = node.Name
			detections = append(detections, key)
			key.Example = ""
		}
		detections[positions[key]].Nodes++
	}
	return detections
}
