package webhook

import (
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// noRule labels a request in which no rule had a part.
const noRule = "none"

var (
	requests = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "csi_tailor_requests_total",
		Help: "Admission requests, counted once for each rule that had a part in them.",
	}, []string{"rule", "mode", "outcome"})
	duration = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "csi_tailor_request_duration_seconds",
		Help:    "Time taken to decide an admission request.",
		Buckets: prometheus.ExponentialBuckets(0.00025, 2, 14),
	}, []string{"mode"})
)

var registerMetrics = sync.OnceFunc(func() {
	metrics.Registry.MustRegister(requests, duration)
	// increase() misses a counter's first step unless the series starts at zero.
	for _, rule := range append(rules.Known(), noRule) {
		for _, mode := range []tailor.Mode{tailor.Enforce, tailor.Audit} {
			for _, outcome := range []string{outcomeRefused, outcomeError, string(tailor.Stale), string(tailor.Denied)} {
				requests.WithLabelValues(string(rule), string(mode), outcome)
			}
		}
	}
})

func (r *review) count(took time.Duration) {
	duration.WithLabelValues(string(r.mode)).Observe(took.Seconds())
	outcomes := map[rules.Rule]string{}
	for _, rule := range r.decision.InForce {
		outcomes[rule] = r.outcome()
	}
	for _, notice := range r.decision.Plan.Notices {
		rule := notice.Rule
		if !slices.Contains(rules.Known(), rule) {
			rule = noRule
		}
		if notice.Refused {
			outcomes[rule] = outcomeRefused
		}
	}
	if len(outcomes) == 0 {
		outcomes[noRule] = r.outcome()
	}
	for rule, outcome := range outcomes {
		requests.WithLabelValues(string(rule), string(r.mode), outcome).Inc()
	}
}
