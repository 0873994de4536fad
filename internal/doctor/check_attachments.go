package doctor

import (
	"cmp"
	"slices"
	"strings"
)

// holderOf returns the node, if it is known, that keeps a volume from a pod's.
func (e *examination) holderOf(c *consumer, v podVolume, message string) (node string, held bool) {
	i := slices.IndexFunc(v.attachments, func(a attachment) bool { return a.node != c.node && a.attached })
	if i >= 0 {
		node = v.attachments[i].node
	}
	here := slices.ContainsFunc(v.attachments, func(a attachment) bool { return a.node == c.node })
	return node, v.claim != nil && !here && (heldByOther.MatchString(message) || message == "" && i >= 0)
}

func (e *examination) heldElsewhere(c *consumer, v podVolume, node, message string) (f Finding, isStuck bool) {
	f = attachedElsewhere.about(v.claim.ref, "Its volume is attached to "+cmp.Or(node, "another node")+", and can be on only one.").alike(v.claim.ref.String(), "")
	users := filter(v.claim.consumers, func(other *consumer) bool { return other.node != c.node && other.running && other.due.IsZero() })
	i := slices.IndexFunc(v.attachments, func(a attachment) bool { return a.node == node && a.failure != "" })
	switch {
	case node != "" && e.nodes[node] == nil && !e.someNodes && e.saw("nodes"):
		f.group, f.Fix = node, []Step{{"That Node is gone. Once its machine is off and the disks are detached at the storage, delete its attachments:", e.kubectl("get", "volumeattachments")}}
	case e.notReady[node]:
		f.group = node
		f.Fix = []Step{{"That node is down. Only if it is certain to be off, let its volumes go:", e.kubectl("taint", "node", node, "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute")}}
	case len(users) > 0:
		f.Fix = []Step{{Text: "Stop " + victimOn(users[0].ref, users[0].node) + ", or run both on one node. A Deployment with such a volume needs the strategy Recreate."}}
	case i >= 0:
		message, f.Fix = v.attachments[i].failure, []Step{e.controllerLogs(v.driver, attacher, Step{Text: "Read the log of the driver's attacher."})}
	case e.now.Sub(c.since) < detachTimeout && !strings.Contains(message, "already used by"):
		return f, false
	default:
		f.Fix = []Step{{"Stop the pod that uses it there, or see why it does not detach:", e.kubectl("get", "volumeattachments")}}
	}
	f.Cause += says(message)
	return f, true
}
