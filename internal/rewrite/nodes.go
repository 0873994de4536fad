package rewrite

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/manifest"
)

// ReadNodes returns the inventory in a saved list of Nodes.
func ReadNodes(files []*manifest.File, overrides cluster.Overrides) (cluster.Inventory, error) {
	inventory := cluster.Inventory{Overrides: overrides}
	for _, file := range files {
		for _, document := range file.Documents {
			for _, object := range document.Objects {
				if object.GroupVersionKind() != corev1.SchemeGroupVersion.WithKind("Node") {
					continue
				}
				var node corev1.Node
				if err := json.Unmarshal(object.JSON, &node); err != nil {
					return inventory, &manifest.Error{File: file.Name, Line: object.Line, Cause: fmt.Errorf("%s: %w", object, err)}
				}
				inventory.Nodes = append(inventory.Nodes, overrides.Describe(&node))
			}
		}
	}
	if len(inventory.Nodes) == 0 {
		return inventory, fmt.Errorf("--nodes: %s has no Node; save them with 'kubectl get nodes -o yaml'", files[0].Name)
	}
	return inventory, nil
}
