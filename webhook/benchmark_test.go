package webhook_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
	"github.com/csi-tailor/csi-tailor/webhook"
)

// BenchmarkReview is for profiles of the handler alone. make bench has the figures.
func BenchmarkReview(b *testing.B) {
	log.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(terminal.JSONLines{To: io.Discard}, nil)))
	facts := fixture.Facts("microk8s")
	handler := webhook.Handlers(webhook.Options{Facts: func() *rules.Facts { return facts }})["/mutate/enforce"]
	send := func(review []byte) []byte {
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, httptest.NewRequestWithContext(b.Context(), http.MethodPost, "/", bytes.NewReader(review)))
		return recorder.Body.Bytes()
	}
	kind := appsv1.SchemeGroupVersion.WithKind("DaemonSet")
	fields, err := managedfields.NewDefaultFieldManager(applyconfigurations.NewTypeConverter(scheme.Scheme), scheme.Scheme, scheme.Scheme, scheme.Scheme, kind, kind.GroupVersion(), "", nil)
	require.NoError(b, err)
	apply := func(live []byte) []byte {
		manifest := fixture.Documents(b, fixture.Path("e2e", "bench", "driver.yaml"))[0].JSON
		merged, err := fields.Apply(fixture.Decode[*appsv1.DaemonSet](live), fixture.Decode[*unstructured.Unstructured](manifest), "author", true)
		require.NoError(b, err)
		return fixture.JSON(merged)
	}

	sent := apply([]byte(`{"apiVersion":"apps/v1","kind":"DaemonSet"}`))
	patch, err := jsonpatch.DecodePatch(fixture.Decode[admissionv1.AdmissionReview](send(fixture.Review(sent))).Response.Patch)
	require.NoError(b, err)
	stored, err := patch.Apply(sent)
	require.NoError(b, err)
	again := fixture.Decode[admissionv1.AdmissionReview](fixture.Review(apply(stored)))
	again.Request.Operation, again.Request.OldObject.Raw = admissionv1.Update, stored
	for outcome, review := range map[string][]byte{"tailored": fixture.Review(sent), "repeated": fixture.JSON(again)} {
		b.Run(outcome, func(b *testing.B) {
			require.Contains(b, string(send(review)), `"outcome":"`+outcome+`"`)
			for b.Loop() {
				send(review)
			}
		})
	}
}
