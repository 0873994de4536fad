package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/semaphore"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

const (
	// maxRequestSize holds two of the API server's largest objects, 3 MiB each.
	maxRequestSize = 7 << 20
	largeRequest   = 256 << 10
	// readTimeout keeps a slow sender from holding the turn for large requests.
	readTimeout = 10 * time.Second
)

// lenient accepts what Kubernetes' own decoder does.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// turns bound the memory that any number of requests can take. A decision
// waits for nothing and is over in a millisecond, so few are enough.
type turns struct {
	large, decisions *semaphore.Weighted
}

func newTurns() turns { return turns{semaphore.NewWeighted(1), semaphore.NewWeighted(2)} }

// endpoint replaces admission.Webhook's ServeHTTP, which scans each body four times and takes no turns.
type endpoint struct {
	*admission.Webhook
	turns
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := e.answer(w, r)
	if err != nil {
		code := int32(http.StatusBadRequest)
		if errors.As(err, new(*http.MaxBytesError)) {
			code, err = http.StatusRequestEntityTooLarge, fmt.Errorf("the request is too large: the limit is %d MiB", maxRequestSize>>20)
		}
		log.Log.Error(err, "unreadable review")
		response = admission.Errored(code, err)
	}
	review := admissionv1.AdmissionReview{Response: &response.AdmissionResponse}
	review.SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind("AdmissionReview"))
	w.Header().Set("Content-Type", "application/json")
	if err := json.MarshalWrite(w, review, lenient); err != nil {
		log.Log.Error(err, "answering")
	}
}

func (e endpoint) answer(w http.ResponseWriter, r *http.Request) (admission.Response, error) {
	if r.ContentLength < 0 || r.ContentLength > largeRequest {
		if err := e.large.Acquire(r.Context(), 1); err != nil {
			return admission.Response{}, err
		}
		defer e.large.Release(1)
		// The server resets the deadline for the next request. Not every ResponseWriter has one.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	}
	body := bytes.NewBuffer(make([]byte, 0, min(max(r.ContentLength, 0), maxRequestSize)+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRequestSize)); err != nil {
		return admission.Response{}, err
	}
	return e.decide(r.Context(), body.Bytes())
}

func (e endpoint) decide(ctx context.Context, body []byte) (admission.Response, error) {
	if err := e.decisions.Acquire(ctx, 1); err != nil {
		return admission.Response{}, err
	}
	defer e.decisions.Release(1)
	var request admission.Request
	if err := json.Unmarshal(body, &admissionv1.AdmissionReview{Request: &request.AdmissionRequest}, lenient); err != nil {
		return admission.Response{}, fmt.Errorf("not an AdmissionReview: %w", err)
	}
	return e.Handle(ctx, request), nil
}
