package webhook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
	"unicode"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/rules"
	"github.com/csi-tailor/csi-tailor/webhook"
)

func init() {
	log.SetLogger(logr.FromSlogHandler(slog.NewJSONHandler(&logged, &slog.HandlerOptions{Level: slog.LevelError})))
}

func post(t testing.TB, facts func() *rules.Facts, entry string, body []byte) *admissionv1.AdmissionResponse {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	recorder := httptest.NewRecorder()
	webhook.Handlers(webhook.Options{Facts: facts})["/mutate/"+entry].ServeHTTP(recorder, request)
	if recorder.Code != http.StatusOK {
		return &admissionv1.AdmissionResponse{Result: &metav1.Status{Message: recorder.Body.String()}}
	}
	var review admissionv1.AdmissionReview
	require.NoError(t, json.Unmarshal(recorder.Body.Bytes(), &review))
	return review.Response
}

func microK8s() *rules.Facts { return fixture.Facts("microk8s") }

var badReviews = map[string]string{
	"": "not an AdmissionReview", "{": "not an AdmissionReview", "{}": "has no request",
	string(fixture.Review(nil)): "the DaemonSet is missing",
	string(fixture.Review([]byte(`{"spec":{"template":{"spec":{"volumes":7}}}}`))): "/spec/template/spec/volumes must be of type []v1.Volume",
	strings.Replace(string(fixture.Review([]byte("{}"))), "CREATE", "UPDATE", 1):   "request.oldObject",
}

func TestMalformedReviewsNameTheCause(t *testing.T) {
	for body, cause := range badReviews {
		response := post(t, microK8s, "enforce", []byte(body))
		assert.False(t, response.Allowed, body)
		assert.Contains(t, response.Result.Message, cause)
	}
	response := post(t, microK8s, "enforce", bytes.Repeat([]byte(" "), 8<<20))
	assert.Contains(t, response.Result.Message, "too large")
}

func TestAuditNeverAnswersWithAnError(t *testing.T) {
	damaged := fixture.Driver()
	damaged.Spec.Template.Annotations = map[string]string{"csi-tailor.io/record": "{"}
	for cause, c := range map[string]struct {
		facts  func() *rules.Facts
		object []byte
	}{
		"not a valid DaemonSet": {microK8s, []byte(`{"spec":7}`)},
		"have not loaded":       {func() *rules.Facts { return nil }, fixture.JSON(fixture.Driver())},
		"internal error":        {func() *rules.Facts { panic("a bug") }, fixture.JSON(fixture.Driver())},
		"cannot be read":        {microK8s, fixture.JSON(damaged)},
	} {
		for _, entry := range []string{"audit", "namespace-audit"} {
			response := post(t, c.facts, entry, fixture.Review(c.object))
			assert.True(t, response.Allowed, cause)
			assert.Empty(t, response.Patch)
			assert.Contains(t, strings.Join(response.Warnings, " "), cause)
		}
		response := post(t, c.facts, "enforce", fixture.Review(c.object))
		assert.False(t, response.Allowed, cause)
		assert.Contains(t, response.Result.Message, cause)
	}
}

func TestChangesAreExplained(t *testing.T) {
	response := post(t, microK8s, "enforce", fixture.Review(fixture.JSON(fixture.Driver())))
	const line = "kubelet-root changed volumes[socket].hostPath.path and 7 more: the kubelet's root is " +
		fixture.MicroK8sRoot + " (microk8s, by label microk8s.io/cluster=true)"
	assert.Contains(t, response.Warnings, "csi-tailor: "+line)
	assert.Contains(t, response.AuditAnnotations["changes"], line)
	assert.Equal(t, "tailored", response.AuditAnnotations["outcome"])
}

func checkWarnings(t *testing.T, warnings []string) {
	require.LessOrEqual(t, len(warnings), 12)
	for _, warning := range warnings {
		require.LessOrEqual(t, len(warning), 256)
		require.False(t, strings.ContainsFunc(warning, unicode.IsControl), warning)
	}
}

func TestWarningsAreBoundedText(t *testing.T) {
	driver := fixture.Driver()
	for i := range 100 {
		driver.Spec.Template.Spec.Containers = append(driver.Spec.Template.Spec.Containers, corev1.Container{
			Name: fmt.Sprint(i, "\x1b[2J\n", strings.Repeat("é", 300)), Args: []string{"/elsewhere/var/lib/kubelet/" + strings.Repeat("a", 300)},
		})
	}
	response := post(t, microK8s, "enforce", fixture.Review(fixture.JSON(driver)))
	checkWarnings(t, response.Warnings)
	assert.Contains(t, response.Warnings[11], "more warnings are in csi-tailor's log")
	assert.Contains(t, strings.Join(response.Warnings, ""), "change it by hand if it is", "the remedy survives")
}

func TestHugeWorkloadIsDeniedOnlyIfTailored(t *testing.T) {
	driver := fixture.Driver()
	driver.Spec.Template.Spec.Containers = make([]corev1.Container, 10_000)
	response := post(t, microK8s, "enforce", fixture.Review(fixture.JSON(driver)))
	assert.True(t, response.Allowed)
	assert.Empty(t, response.Patch)
	assert.Regexp(t, "stored as sent: .* JSON objects, and the limit is 5000", response.Warnings[0])
	assert.Equal(t, "refused", response.AuditAnnotations["outcome"])

	driver.Spec.Template.Annotations = map[string]string{"csi-tailor.io/record": "{}"}
	assert.Contains(t, post(t, microK8s, "enforce", fixture.Review(fixture.JSON(driver))).Result.Message, "too large to tailor")
}

func TestRequestsThatNeverFinishHoldUpNoOtherPastTheirDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, hang := make(chan struct{}), make(chan struct{}, 2)
		handler := webhook.Handlers(webhook.Options{Facts: func() *rules.Facts {
			select {
			case hang <- struct{}{}:
				<-stuck
			default:
			}
			return microK8s()
		}})["/mutate/enforce"]
		send := func(timeout string, padding int) int {
			body := append(fixture.Review(fixture.JSON(fixture.Driver())), bytes.Repeat([]byte(" "), padding)...)
			recorder := httptest.NewRecorder()
			handler.ServeHTTP(recorder, httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/?timeout="+timeout, bytes.NewReader(body)))
			return recorder.Code
		}
		var running sync.WaitGroup
		for range cap(hang) {
			running.Go(func() { send("2s", 3<<20) })
		}
		synctest.Wait()

		start := time.Now()
		assert.Equal(t, http.StatusOK, send("10s", 3<<20))
		assert.Equal(t, 2*time.Second, time.Since(start), "on the test's own clock")
		close(stuck)
		running.Wait()
	})
}

// logged receives the errors that the webhook logs.
var logged bytes.Buffer

func TestPanicLogsItsStack(t *testing.T) {
	logged.Reset()
	response := post(t, func() *rules.Facts { panic("a bug") }, "enforce", fixture.Review(fixture.JSON(fixture.Driver())))
	assert.Equal(t, "internal error: a bug", response.Result.Message)
	assert.Contains(t, logged.String(), "TestPanicLogsItsStack")
}

func FuzzHandler(f *testing.F) {
	for body := range badReviews {
		f.Add([]byte(body))
	}
	f.Add(fixture.Review(fixture.JSON(fixture.Driver())))
	facts := microK8s()
	f.Fuzz(func(t *testing.T, body []byte) {
		logged.Reset()
		response := post(t, func() *rules.Facts { return facts }, "enforce", body)
		checkWarnings(t, response.Warnings)
		require.NotContains(t, response.Result.Message, "internal error")
	})
}
