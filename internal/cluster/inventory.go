package cluster

import (
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/csi-tailor/csi-tailor/rules"
)

// Inventory is a cluster at one moment.
type Inventory struct {
	Overrides Overrides
	Nodes     []Node
	// Registered lists the drivers on each node, by its CSINode. It is nil where they are unknown.
	Registered map[string][]storagev1.CSINodeDriver
	// Declared names the CSIDriver objects.
	Declared []string
	// ServerVersion is nil where it is unknown.
	ServerVersion *version.Version
}

// Facts returns the inventory as the rules read it.
func (inv Inventory) Facts() *rules.Facts {
	facts := &rules.Facts{
		Nodes: make([]rules.Node, 0, len(inv.Nodes)), StandIns: inv.Overrides.standIns(),
		Version: inv.ServerVersion,
	}
	for _, node := range inv.Nodes {
		for _, driver := range inv.Registered[node.Name] {
			node.Drivers = append(node.Drivers, driver.Name)
		}
		slices.Sort(node.Drivers)
		facts.Nodes = append(facts.Nodes, node.Node)
		if node.Version != nil && (facts.Version == nil || node.Version.LessThan(facts.Version)) {
			facts.Version = node.Version
		}
	}
	// Replicas must give one answer, whatever order they learned of the nodes in.
	slices.SortFunc(facts.Nodes, func(a, b rules.Node) int { return strings.Compare(a.Name, b.Name) })

	if inv.Registered != nil || inv.Declared != nil {
		facts.Drivers = map[string][]string{}
	}
	for _, name := range inv.Declared {
		facts.Drivers[name] = nil
	}
	for _, drivers := range inv.Registered {
		for _, driver := range drivers {
			keys := facts.Drivers[driver.Name]
			for _, key := range driver.TopologyKeys {
				if !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			}
			facts.Drivers[driver.Name] = keys
		}
	}
	return facts
}

// RegisteredOn keeps only what the facts need of a CSINode.
func RegisteredOn(node *storagev1.CSINode) []storagev1.CSINodeDriver {
	drivers := make([]storagev1.CSINodeDriver, len(node.Spec.Drivers))
	for i, driver := range node.Spec.Drivers {
		drivers[i] = storagev1.CSINodeDriver{Name: driver.Name, TopologyKeys: driver.TopologyKeys}
	}
	return drivers
}
