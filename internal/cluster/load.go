package cluster

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// Load reads an inventory once. It calls step with the name of each kind and
// a function that reads it, counting objects, and stops at step's first error.
func Load(ctx context.Context, client kubernetes.Interface, overrides Overrides, step func(kind string, read func(count func()) error) error) (Inventory, error) {
	inv := Inventory{Overrides: overrides}
	var err error
	if inv.ServerVersion, err = ServerVersion(ctx, client); err != nil {
		return inv, err
	}
	err = step("nodes", func(count func()) error {
		_, err := Each(ctx, client.CoreV1().Nodes(), metav1.ListOptions{}, func(node *corev1.Node) {
			count()
			inv.Nodes = append(inv.Nodes, overrides.Describe(node))
		})
		return err
	})
	if err != nil {
		return inv, err
	}
	err = step("csinodes", func(count func()) error {
		registered := map[string][]storagev1.CSINodeDriver{}
		_, err := Each(ctx, client.StorageV1().CSINodes(), metav1.ListOptions{}, func(node *storagev1.CSINode) {
			count()
			registered[node.Name] = RegisteredOn(node)
		})
		if err == nil {
			inv.Registered = registered
		}
		return err
	})
	if err != nil {
		return inv, err
	}
	err = step("csidrivers", func(func()) error {
		_, err := Each(ctx, client.StorageV1().CSIDrivers(), metav1.ListOptions{}, func(driver *storagev1.CSIDriver) {
			inv.Declared = append(inv.Declared, driver.Name)
		})
		return err
	})
	return inv, err
}

// Strictly is the step for Load that gives up at any error.
func Strictly(_ string, read func(count func()) error) error { return read(func() {}) }
