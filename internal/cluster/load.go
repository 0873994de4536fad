package cluster

import (
	"cmp"
	"context"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// Load reads an inventory once.
func Load(ctx context.Context, client kubernetes.Interface, overrides Overrides) (inv Inventory, err error) {
	inv = Inventory{Overrides: overrides, Registered: map[string][]storagev1.CSINodeDriver{}}
	if inv.ServerVersion, err = ServerVersion(ctx, client); err != nil {
		return inv, err
	}
	_, errNodes := Each(ctx, client.CoreV1().Nodes(), metav1.ListOptions{}, func(node *corev1.Node) {
		inv.Nodes = append(inv.Nodes, overrides.Describe(node))
	})
	_, errRegistered := Each(ctx, client.StorageV1().CSINodes(), metav1.ListOptions{}, func(node *storagev1.CSINode) {
		inv.Registered[node.Name] = RegisteredOn(node)
	})
	_, errDeclared := Each(ctx, client.StorageV1().CSIDrivers(), metav1.ListOptions{}, func(driver *storagev1.CSIDriver) {
		inv.Declared = append(inv.Declared, driver.Name)
	})
	return inv, cmp.Or(errNodes, errRegistered, errDeclared)
}
