package rewrite

import (
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/manifest"
)

// ReadNodes returns the inventory in a saved list of Nodes.
func ReadNodes(path string, stdin io.Reader, overrides cluster.Overrides) (cluster.Inventory, error) {
	inventory := cluster.Inventory{Overrides: overrides}
	names, err := manifest.Expand(path)
	for i := 0; err == nil && i < len(names); i++ {
		err = manifest.Visit(names[i], stdin, func(object *manifest.Object) error {
			if object.GroupVersionKind() != corev1.SchemeGroupVersion.WithKind("Node") {
				return nil
			}
			var node corev1.Node
			err := json.Unmarshal(object.JSON, &node)
			inventory.Nodes = append(inventory.Nodes, overrides.Describe(&node))
			return err
		})
	}
	if err == nil && len(inventory.Nodes) == 0 {
		err = fmt.Errorf("--nodes: %s has no Node; save them with 'kubectl get nodes -o yaml'", path)
	}
	return inventory, err
}
