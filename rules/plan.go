// Package rules decides how a CSI driver's workloads and StorageClasses must
// change to fit a cluster. It is pure: an object and the cluster's Facts go in,
// a Plan comes out, and the object is never modified.
package rules

import (
	"fmt"
	"slices"
	"strconv"
)

// Plan explains a decision. A rule that refuses contributes no edit.
type Plan struct {
	Edits   []Edit
	Notices []Notice
	// Root is the kubelet root that the edits move paths to, if they move any.
	Root string
}

// Edit is one changed field.
type Edit struct {
	Rule  Rule
	Field Field
	// From and To hold the values of a string field. From is empty where the
	// field is added, and both are empty for lists.
	From, To string
	Reason   string
	// Swapped is set where To differs from From only in that text.
	Swapped Swap
}

// Swap is a text that gave way to another within a string.
type Swap struct{ From, To string }

// Notice is something that the object's owner should know.
type Notice struct {
	Rule Rule
	// Field is zero where the notice concerns the whole object.
	Field Field
	Cause Cause
	// Refused is set where the rule left the object alone for this reason.
	Refused bool
	Reason  string
}

// String renders the notice as one line.
func (n Notice) String() string {
	text := n.Reason
	if n.Field != (Field{}) && n.Field.Kind != ClassProvisioner {
		text = n.Field.String() + ": " + text
	}
	switch {
	case n.Rule == "":
		return text
	case n.Refused:
		return string(n.Rule) + " refused: " + text
	default:
		return string(n.Rule) + ": " + text
	}
}

// Cause sorts notices into kinds that programs can act on. Later versions may add more.
type Cause string

// The causes of notices.
const (
	// Advice needs no action unless the reason applies to the reader's set-up.
	Advice Cause = "advice"
	// Unsafe means that no faithful rewrite exists.
	Unsafe Cause = "unsafe"
	// RootUncertain means that the kubelet root is assumed or unknown.
	RootUncertain Cause = "root-uncertain"
	// RootsDiffer means that the workload's nodes have several kubelet roots.
	RootsDiffer Cause = "roots-differ"
	// ForeignRoot means that the workload names a root that the nodes do not have.
	ForeignRoot Cause = "foreign-root"
	// SocketTooLong means that a socket's path passes what Linux allows.
	SocketTooLong Cause = "socket-too-long"
	// NoNode means that no node has the role that the workload requires.
	NoNode Cause = "no-node"
	// Tainted means that taints keep the workload off the nodes that it requires.
	Tainted Cause = "tainted"
	// DriverMissing means that the class needs a CSI driver that is not installed.
	DriverMissing Cause = "driver-missing"
	// PluginRemoved means that Kubernetes removed the class's plugin with no migration.
	PluginRemoved Cause = "plugin-removed"
	// Misspelt means that the class names an in-tree plugin in the wrong case.
	Misspelt Cause = "misspelt"
	// TooOld means that a sidecar needs an API that the cluster has dropped.
	TooOld Cause = "too-old"
)

// maxWarnings bounds what one rule has to say of one object.
const maxWarnings = 50

func (p *Plan) warn(rule Rule, field Field, cause Cause, reason string) {
	notice := Notice{Rule: rule, Field: field, Cause: cause, Reason: reason}
	if len(p.Notices) < maxWarnings && !slices.Contains(p.Notices, notice) {
		p.Notices = append(p.Notices, notice)
	}
}

func (p *Plan) refuse(rule Rule, r *refusal) {
	p.Notices = append(p.Notices, Notice{Rule: rule, Field: r.field, Cause: r.cause, Refused: true, Reason: r.reason})
}

// refusal is why a rule cannot finish.
type refusal struct {
	field  Field
	cause  Cause
	reason string
}

func unsafe(field Field, reason string) *refusal {
	return &refusal{field: field, cause: Unsafe, reason: reason}
}

// quote makes a user's text safe and short enough for a one-line message.
func quote(text string) string {
	const limit = 100
	if runes := []rune(text); len(runes) > limit {
		return fmt.Sprintf("%q...", string(runes[:limit]))
	}
	return strconv.Quote(text)
}
