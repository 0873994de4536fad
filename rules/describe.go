package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Case is something that a rule knows by name, and what the rule does about it.
type Case struct {
	Subject, Treatment string
}

// Describe returns a rule's purpose and the contents of its tables, as prose.
func (r Rule) Describe() (summary string, cases []Case) {
	switch r {
	case RoleSelector:
		return "Turns a required node role into Exists affinity, in the cluster's own spelling.", []Case{
			{"control-plane", strings.Join(controlPlane.keys, ", ")}, {"worker", strings.Join(worker.keys, ", ")},
		}
	case RoleToleration:
		return "Extends a toleration of the control-plane taint to the cluster's own spelling.", nil
	case KubeletRoot:
		cases = []Case{{strings.Join(stayingNames, ", "), "Stay under " + StockRoot}}
		for _, d := range drivers {
			if treatment := d.describe(); treatment != "" {
				cases = append(cases, Case{strings.Join(d.dirs, ", "), treatment})
			}
		}
		return "Moves " + StockRoot + " to the nodes' real kubelet root.", cases
	case Provisioner:
		for _, t := range targets {
			keys := "any parameter"
			if t.keys != nil {
				keys = strings.Join(t.keys, ", ")
			}
			cases = append(cases, Case{t.inTree, fmt.Sprintf("Becomes %s, with %s", t.driver, keys)})
		}
		for _, name := range slices.Sorted(maps.Keys(removedPlugins)) {
			cases = append(cases, Case{name, "Refused: it " + removedPlugins[name].when})
		}
		return "Replaces a new StorageClass's in-tree provisioner with its CSI driver.", cases
	}
	return "", nil
}

func (d driver) describe() string {
	switch {
	case d.rootEnv != "":
		return "Gets " + d.rootEnv + " set to the root"
	case d.translatorEnv != "":
		return "Keeps its mount paths and " + strings.Join(d.containerSideEnv, ", ") + ". Warns of versions 2.0.0 to 2.4.1, which fail under a long root"
	case d.keepStockMounts:
		return "Keeps its stock mounts too"
	case d.refusal != "":
		return "Refused: " + fmt.Sprintf(d.refusal, "the root")
	case d.builtIn != "":
		return "Warns: " + d.builtIn
	}
	return ""
}
