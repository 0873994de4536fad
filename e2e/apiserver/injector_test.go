package apiserver_test

import (
	"context"
	"encoding/pem"
	"errors"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

// injectSidecar adds a container with stock paths to any DaemonSet that lacks it.
func injectSidecar(_ context.Context, request admission.Request) admission.Response {
	ds := fixture.Decode[*appsv1.DaemonSet](request.Object.Raw)
	before, pod := fixture.JSON(ds), &ds.Spec.Template.Spec
	if !slices.ContainsFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == "sidecar" }) {
		pod.Containers = append(pod.Containers, corev1.Container{
			Name: "sidecar", Image: "a", Args: []string{fixture.StockRoot + "/pods"},
			VolumeMounts: []corev1.VolumeMount{{Name: "pods", MountPath: fixture.StockRoot + "/pods"}},
		})
	}
	return admission.PatchResponseFromRaw(before, fixture.JSON(ds))
}

func startInjector(t *testing.T, name string) {
	server := httptest.NewTLSServer(&admission.Webhook{Handler: admission.HandlerFunc(injectSidecar)})
	t.Cleanup(server.Close)
	configurations := cluster.Client.AdmissionregistrationV1().MutatingWebhookConfigurations()
	_, err := configurations.Create(t.Context(), &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "injector.example.test", AdmissionReviewVersions: []string{"v1"}, SideEffects: new(registrationv1.SideEffectClassNone),
			// A call that comes between the configuration's deletion and its effect must not fail the next test.
			FailurePolicy: new(registrationv1.Ignore),
			ClientConfig: registrationv1.WebhookClientConfig{
				URL: &server.URL, CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{"CREATE", "UPDATE"},
				Rule:       registrationv1.Rule{APIGroups: []string{"apps"}, APIVersions: []string{"v1"}, Resources: []string{"daemonsets"}},
			}},
		}},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, configurations.Delete(context.Background(), name, metav1.DeleteOptions{})) })
	eventually(t, func() error {
		if len(asWritten(t, fixture.Driver()).Spec.Template.Spec.Containers) != 3 {
			return errors.New("the injector is not called yet")
		}
		return nil
	})
}

func TestSidecarInjector(t *testing.T) {
	serve(t, "microk8s")
	// The API server calls configurations in the order of their names.
	for _, name := range []string{"before", "later"} {
		t.Run(name, func(t *testing.T) {
			startInjector(t, name)
			for optIn, manifest := range map[string]*appsv1.DaemonSet{"annotation": fixture.Driver(), "namespace": driverIn("")} {
				each(t, optIn, newReleases(t), func(t *testing.T, r *release) {
					if optIn == "namespace" {
						r.ns = namespace(t, "enforce")
					}
					sidecar := r.applyAsIfFresh(t, manifest).Spec.Template.Spec.Containers[2]
					assert.Equal(t, []string{fixture.MicroK8sRoot + "/pods"}, sidecar.Args)
					assert.Equal(t, []corev1.VolumeMount{{Name: "pods", MountPath: fixture.MicroK8sRoot + "/pods"}}, sidecar.VolumeMounts)

					edited := manifest.DeepCopy()
					edited.Spec.Template.Spec.NodeSelector = nil
					edited.Spec.Template.Spec.Containers[0].VolumeMounts = edited.Spec.Template.Spec.Containers[0].VolumeMounts[:2]
					r.applyAsIfFresh(t, edited)
				})
			}
		})
	}
}
