package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/semaphore"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
)

const (
	// maxRequestSize holds two of the API server's largest objects, 3 MiB each, unless escaping has swollen them.
	maxRequestSize = 7 << 20
	// A request up to smallRequest costs little more than its connection, and waits for no other.
	smallRequest = 64 << 10
	// readTimeout frees a slow sender's room well within the webhook's own timeout.
	readTimeout = 3 * time.Second
	// maxTimeout is the longest that an API server waits for a webhook.
	maxTimeout = 30 * time.Second
)

// memoryLimits bound the memory that large requests and decisions take together.
// A decision waits for nothing and is over in a millisecond, so two at once are enough.
type memoryLimits struct {
	bodyBytes, decisions *semaphore.Weighted
}

func newMemoryLimits() memoryLimits {
	return memoryLimits{semaphore.NewWeighted(maxRequestSize), semaphore.NewWeighted(2)}
}

// acquire takes room until it is released or the context ends, so that a request
// that never finishes holds up the others no longer than its own deadline.
func acquire(ctx context.Context, from *semaphore.Weighted, n int64) (release func(), err error) {
	if err := from.Acquire(ctx, n); err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { from.Release(n) })
	return func() {
		if stop() {
			from.Release(n)
		}
	}, nil
}

// timeoutOf returns how long the API server says that it will wait.
func timeoutOf(r *http.Request) time.Duration {
	if timeout, err := time.ParseDuration(r.URL.Query().Get("timeout")); err == nil && timeout > 0 {
		return min(timeout, maxTimeout)
	}
	return maxTimeout
}

// endpoint replaces admission.Webhook, which scans each body four times and bounds no memory.
type endpoint struct {
	entry
	memoryLimits
}

// ServeHTTP answers an unreadable review with an HTTP error. An AdmissionReview
// would need the request's UID, and would deny even an audited write.
func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reviewed, err := e.read(w, r)
	if err != nil {
		code := http.StatusBadRequest
		if errors.As(err, new(*http.MaxBytesError)) {
			// The API server shows its user the text of a 5xx, but not of a 413.
			code, err = http.StatusInsufficientStorage, fmt.Errorf("the request is too large: the limit is %d MiB", maxRequestSize>>20)
		}
		log.Log.Error(err, "review failed", "mode", e.mode(), "outcome", outcomeError)
		requests.WithLabelValues(noRule, string(e.mode()), outcomeError).Inc()
		http.Error(w, err.Error(), code)
		return
	}
	if err := send(w, reviewed.response); err != nil {
		log.Log.Error(err, "answering")
	}
	// The API server has its answer, and waits for neither of these.
	reviewed.log()
	reviewed.emit(e.Events)
}

func send(w http.ResponseWriter, response admissionv1.AdmissionResponse) error {
	review := admissionv1.AdmissionReview{Response: &response}
	review.SetGroupVersionKind(admissionv1.SchemeGroupVersion.WithKind("AdmissionReview"))
	body, err := json.Marshal(review, tailor.LenientJSON)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, err = w.Write(body)
	// Not every ResponseWriter can flush.
	_ = http.NewResponseController(w).Flush()
	return err
}

func (e endpoint) read(w http.ResponseWriter, r *http.Request) (*review, error) {
	ctx, cancel := context.WithTimeout(r.Context(), timeoutOf(r))
	defer cancel()
	length := r.ContentLength
	if length < 0 || length > maxRequestSize {
		length = maxRequestSize
	}
	if length > smallRequest {
		release, err := acquire(ctx, e.bodyBytes, length)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	// The server lifts the deadline once the body is read. Not every ResponseWriter has one.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(readTimeout))
	body := bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))
	if _, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxRequestSize)); err != nil {
		return nil, err
	}
	return e.reviewInTurn(ctx, body.Bytes())
}

func (e endpoint) reviewInTurn(ctx context.Context, body []byte) (*review, error) {
	release, err := acquire(ctx, e.decisions, 1)
	if err != nil {
		return nil, err
	}
	defer release()
	var request admission.Request
	if err := json.Unmarshal(body, &admissionv1.AdmissionReview{Request: &request.AdmissionRequest}, tailor.LenientJSON); err != nil {
		return nil, fmt.Errorf("not an AdmissionReview: %w", err)
	}
	return e.review(request), nil
}
