package status

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/version"
	storageapply "k8s.io/client-go/applyconfigurations/storage/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// Webhook is the installed webhook's health.
type Webhook struct {
	Installed bool `json:"installed"`
	Healthy   bool `json:"healthy"`
	// Message says what is wrong, or how its health is known.
	Message       string `json:"message"`
	Namespace     string `json:"namespace,omitempty"`
	Version       string `json:"version,omitempty"`
	Image         string `json:"image,omitempty"`
	Mode          string `json:"mode,omitempty"`
	ReadyReplicas int    `json:"readyReplicas"`
	// OutdatedReplicas are of an earlier template, and so perhaps of another version.
	OutdatedReplicas int `json:"outdatedReplicas,omitempty"`
}

func checkWebhook(ctx context.Context, client kubernetes.Interface, installation *cluster.Installation) (Webhook, error) {
	if installation == nil {
		return Webhook{Message: "not installed"}, nil
	}
	w := Webhook{Installed: true, Mode: installation.Flag("mode")}
	if d := installation.Deployment; d != nil {
		w.Version, w.Image = d.Labels["app.kubernetes.io/version"], d.Spec.Template.Spec.Containers[0].Image
		// The label is the chart's, and the image may have been set apart from it.
		if tagged, err := version.ParseSemantic(w.Image[strings.LastIndexByte(w.Image, ':')+1:]); err == nil {
			w.Version = tagged.String()
		}
		w.OutdatedReplicas = int(max(0, d.Status.Replicas-d.Status.UpdatedReplicas))
	}
	if service := installation.Service; service != nil {
		w.Namespace = service.Namespace
		_, err := cluster.Each(ctx, client.DiscoveryV1().EndpointSlices(service.Namespace), metav1.ListOptions{LabelSelector: discoveryv1.LabelServiceName + "=" + service.Name},
			// A dual-stack Service lists each replica in a slice for each family.
			func(slice *discoveryv1.EndpointSlice) {
				w.ReadyReplicas = max(w.ReadyReplicas, cluster.ReadyEndpoints(slice))
			})
		if err != nil {
			return w, err
		}
	}
	if answered, _ := dryRun(ctx, client, "status"); answered {
		w.Healthy, w.Message = true, "answers the API server"
		return w, nil
	}
	// Only the entry that fails closed tells why.
	switch _, err := dryRun(ctx, client, tailor.Enforce); {
	case installation.Service != nil && w.ReadyReplicas == 0:
		w.Message = "no replica is ready, so writes to enforced and tailored objects fail"
	case !installation.IsTrusted(time.Now()):
		w.Message = "its caBundle holds no certificate that is valid now"
	case (apierrors.IsForbidden(err) || apierrors.IsInvalid(err)) && !mayDryRun(ctx, client):
		w.Healthy, w.Message = true, "ready, but not called: that takes the right to a dry run of StorageClass "+dryRunClass
	default:
		w.Message = fmt.Sprintf("does not answer the API server: %v", cmp.Or(err, errors.New("an audited dry run passed it by")))
	}
	return w, nil
}

// dryRunClass is the one name that the chart's test may send.
const dryRunClass = "csi-tailor-status"

// dryRun sends a class that no rule changes. A mode that does not exist counts as audit, and is always answered with a warning.
func dryRun(ctx context.Context, client kubernetes.Interface, mode tailor.Mode) (answered bool, err error) {
	class, err := json.Marshal(storageapply.StorageClass(dryRunClass).WithProvisioner("kubernetes.io/no-provisioner").WithAnnotations(map[string]string{rules.ModeKey: string(mode)}))
	if err != nil {
		return false, err
	}
	result := client.StorageV1().RESTClient().Patch(types.ApplyYAMLPatchType).Resource("storageclasses").Name(dryRunClass).
		Param("dryRun", metav1.DryRunAll).Param("fieldManager", "csi-tailor").Body(class).Do(ctx)
	for _, warning := range result.Warnings() {
		answered = answered || strings.HasPrefix(warning.Text, "csi-tailor")
	}
	return answered, result.Error()
}

// mayDryRun tells a want of rights from a policy's denial.
func mayDryRun(ctx context.Context, client kubernetes.Interface) bool {
	for _, verb := range []string{"patch", "create"} {
		review, err := client.AuthorizationV1().SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: storagev1.GroupName, Resource: "storageclasses", Name: dryRunClass},
		}}, metav1.CreateOptions{})
		if err != nil || !review.Status.Allowed {
			return false
		}
	}
	return true
}
