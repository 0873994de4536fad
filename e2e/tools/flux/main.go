// Command flux applies standard input to a namespace as Flux's kustomize-controller does, with Flux's own library.
// It prints what it did to each object: created, configured or unchanged.
//
// Usage: flux NAMESPACE
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
)

func main() {
	if err := apply(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func apply(ctx context.Context, namespace string) error {
	objects, err := utils.ReadObjects(os.Stdin)
	if err != nil {
		return err
	}
	for _, object := range objects {
		if object.GetKind() != "StorageClass" {
			object.SetNamespace(namespace)
		}
	}
	if err := normalize.UnstructuredList(objects); err != nil {
		return err
	}
	connection := config.GetConfigOrDie()
	// Flux drops warnings. The tests read them.
	connection.WarningHandler = rest.NewWarningWriter(os.Stderr, rest.WarningWriterOptions{})
	cluster, err := client.New(connection, client.Options{})
	if err != nil {
		return err
	}
	const controller = "kustomize-controller"
	manager := ssa.NewResourceManager(cluster, nil, ssa.Owner{Field: controller, Group: "kustomize.toolkit.fluxcd.io"})
	manager.SetOwnerLabels(objects, "drivers", "flux-system")

	// The controller takes over, and so removes, whatever these managers have set.
	options := ssa.DefaultApplyOptions()
	options.Cleanup.Annotations = []string{corev1.LastAppliedConfigAnnotation}
	options.Cleanup.FieldManagers = []ssa.FieldManager{{Name: "kubectl", OperationType: metav1.ManagedFieldsOperationApply}}
	for _, name := range []string{"kubectl", "before-first-apply", controller} {
		options.Cleanup.FieldManagers = append(options.Cleanup.FieldManagers, ssa.FieldManager{Name: name, OperationType: metav1.ManagedFieldsOperationUpdate})
	}
	changes, err := manager.ApplyAll(ctx, objects, options)
	if err == nil {
		fmt.Println(changes)
	}
	return err
}
