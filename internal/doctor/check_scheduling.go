package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
)

var (
	// aboutVolumes is what the scheduler says when volumes are among its reasons.
	aboutVolumes = regexp.MustCompile(`(?i)volume|free storage|CSI driver|ReadWriteOncePod|available disk`)
	taintText    = regexp.MustCompile(`\{[^}]*\}`)
	aboutZones   = regexp.MustCompile(`PersistentVolume's node affinity|volume node affinity conflict|no available volume zone|\[VolumeBinding\]`)
)

// checkScheduling explains the pods that their volumes keep off every node.
func checkScheduling(e *examination) (findings []Finding) {
	for _, c := range e.consumers {
		if c.node != "" || !c.waits() {
			continue
		}
		if f, explained := e.brokenClaim(c); explained {
			findings = append(findings, f.hurts(c.ref.String()))
			continue
		}
		last, _ := c.lastEvent("FailedScheduling")
		message := cmp.Or(c.unscheduled, last.message)
		// A claim that is still being provisioned has its own clock.
		provisioning := slices.ContainsFunc(c.volumes, func(v podVolume) bool { return v.claim != nil && v.claim.waits() && !e.awaitsConsumer(v.claim) })
		if !e.isStuck(&c.waiter, message != "") || provisioning {
			continue
		}
		if f, explained := e.tiedToOtherNodes(c, message); explained {
			findings = append(findings, f.hurts(c.ref.String()))
		} else if aboutVolumes.MatchString(taintText.ReplaceAllString(message, "")) {
			findings = append(findings, e.explainUnscheduled(c, message).hurts(c.ref.String()))
		}
	}
	return findings
}

// brokenClaim returns the finding for a claim of a pod that is missing or stuck.
func (e *examination) brokenClaim(c *consumer) (Finding, bool) {
	for _, v := range c.volumes {
		ref := Ref{claimKind, c.ref.Namespace, v.claimName}
		last, _ := c.findEvent(func(ev event) bool { return ev.warning })
		notMade, _ := c.lastEvent("FailedBinding")
		switch told := strings.Contains(c.unscheduled+last.message, fmt.Sprintf("%q not found", v.claimName)); {
		case v.claim != nil && e.claimIsStuck(v.claim):
			return e.explainClaim(v.claim), true
		case v.claim == nil && v.claimName != "" && strings.Contains(notMade.message, v.claimName) && e.isStuck(&c.waiter, true):
			f := claimMissing.about(ref, "The claim of these pods' ephemeral volume cannot be made."+says(notMade.message), Step{"See more:", e.kubectlOn("describe", c.ref)})
			return f.alike(ref.Namespace, notMade.message, c.names(v)...), true
		case v.claim == nil && v.claimName != "" && (told || e.hasAllClaims) && e.isStuck(&c.waiter, true):
			return claimMissing.about(ref, "These pods name this claim, which does not exist.", Step{Text: "Create it in their namespace, or correct the pods' claimName."}), true
		}
	}
	return Finding{}, false
}

// tiedToOtherNodes needs no word of volumes where a volume leaves no node at all: some schedulers then name only the nodes.
func (e *examination) tiedToOtherNodes(c *consumer, message string) (Finding, bool) {
	for _, v := range c.volumes {
		if v.affinity == nil {
			continue
		}
		selector := nodeaffinity.NewLazyErrorNodeSelector(v.affinity)
		nodes := filter(e.inventory.Nodes, func(node cluster.Node) bool {
			matches, _ := selector.Match(asNode(node.Node))
			return matches
		})
		noneIsUsable := e.saw("nodes") && !slices.ContainsFunc(nodes, func(node cluster.Node) bool { return !e.cordoned[node.Name] && !e.notReady[node.Name] })
		if len(nodes) == len(e.inventory.Nodes) && len(nodes) > 0 || !noneIsUsable && !aboutZones.MatchString(message) {
			continue
		}
		cause := fmt.Sprintf("Its volume has the node affinity %s, which %d of %d nodes meet.", describeTerms(v.affinity.NodeSelectorTerms), len(nodes), len(e.inventory.Nodes))
		fix := "Let the pod run on one of those nodes: see what else the scheduler says of them."
		if len(nodes) == 0 {
			fix = "Add a node there. A volume cannot move: otherwise restore a snapshot of it into a new claim."
		} else if noneIsUsable {
			fix = "Each of those, such as " + nodes[0].Name + ", is cordoned or not ready. Bring one back."
		}
		return volumeOnOtherNodes.about(v.claim.ref, cause+says(message), Step{Text: fix}).alike(cause, ""), true
	}
	return Finding{}, false
}

func (e *examination) explainUnscheduled(c *consumer, message string) Finding {
	describe := Step{"See more:", e.kubectlOn("describe", c.ref)}
	for _, driver := range c.drivers() {
		if f, explained := e.brokenPlugin(driver, ""); explained && strings.Contains(message, "CSI driver") {
			return f
		}
	}
	return podUnschedulable.about(c.ref, "Their volumes keep these pods off the nodes."+says(message), append(hintsFor(message), describe)...).alike("", message)
}

func describeTerms(terms []corev1.NodeSelectorTerm) string {
	var alternatives []string
	for _, term := range terms {
		var requirements []string
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			requirements = append(requirements, fmt.Sprintf("%s %s (%s)", r.Key, strings.ToLower(string(r.Operator)), strings.Join(r.Values, ", ")))
		}
		alternatives = append(alternatives, strings.Join(requirements, " and "))
	}
	return clip(strings.Join(alternatives, ", or "), maxQuote)
}
