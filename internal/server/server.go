// Package server runs the webhook with its facts, certificates, probes and metrics.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"path"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	crwebhook "sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/csi-tailor/csi-tailor/internal/certs"
	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/webhook"
)

// Run serves until the context ends, and then drains.
func Run(ctx context.Context, options Options, log logr.Logger) error {
	config, err := restConfig(options.Kubeconfig)
	if err != nil {
		return fmt.Errorf("finding the cluster: %w", err)
	}
	client, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	certificates := certs.SelfManaged(config, client, options.managed())
	if options.CertDir != "" {
		if certificates, err = certs.FromFiles(options.CertDir); err != nil {
			return err
		}
	}
	facts := cluster.NewWatcher(client, options.Overrides)
	metrics.Registry.MustRegister(facts, certs.ExpiryMetric(certificates))

	server := crwebhook.NewServer(crwebhook.Options{
		Host: options.BindAddress, Port: options.Port,
		TLSOpts: []func(*tls.Config){func(c *tls.Config) { c.GetCertificate = certificates.GetCertificate }},
	})
	admission := webhook.Options{Facts: facts.Facts, AuditOnly: options.Mode == string(tailor.Audit), ExtraRules: options.extraRules()}
	if options.Events {
		// It sends from a queue of its own, and drops what does not fit.
		events := record.NewBroadcaster(record.WithCorrelatorOptions(record.CorrelatorOptions{LRUCacheSize: 512, SpamKeyFunc: objectAndReason}))
		defer events.Shutdown()
		events.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: client.CoreV1().Events(metav1.NamespaceAll)})
		admission.Events = events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "csi-tailor"})
	}
	for urlPath, handler := range webhook.Handlers(admission) {
		server.Register(urlPath, closeWhenDone(ctx, handler))
	}
	mgr, err := manager.New(config, manager.Options{
		Logger: log, WebhookServer: server, HealthProbeBindAddress: options.HealthAddress,
		Metrics:     metricsserver.Options{BindAddress: options.MetricsAddress},
		BaseContext: func() context.Context { return logr.NewContext(context.WithoutCancel(ctx), log) },
	})
	if err != nil {
		return err
	}
	// The manager runs its webhook server only once it has been asked for it.
	server = mgr.GetWebhookServer()
	canAnswer := func() error {
		if ctx.Err() != nil {
			return errors.New("shutting down")
		}
		if facts.Facts() == nil {
			return errors.New("the cluster's facts have not loaded")
		}
		_, err := certificates.GetCertificate(nil)
		return err
	}
	metrics.Registry.MustRegister(readyMetric(canAnswer))
	ready := func(request *http.Request) error {
		if err := canAnswer(); err != nil {
			return err
		}
		return server.StartedChecker()(request)
	}
	err = errors.Join(mgr.Add(facts), mgr.Add(certificates),
		mgr.AddHealthzCheck("ping", healthz.Ping), mgr.AddReadyzCheck("webhook", logFailures(log, ready)))
	if err != nil {
		return err
	}

	// The API server goes on sending for a moment after a pod starts to terminate.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(options.ShutdownDelay, stop) })
	return mgr.Start(running)
}

// objectAndReason keeps an audit that is repeated all day from using up the allowance of its object's other events.
func objectAndReason(event *corev1.Event) string {
	about := event.InvolvedObject
	return path.Join(about.Kind, about.Namespace, about.Name, event.Reason)
}

func readyMetric(canAnswer func() error) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "csi_tailor_ready", Help: "1 while this replica can answer the API server."}, func() float64 {
		if canAnswer() != nil {
			return 0
		}
		return 1
	})
}

// closeWhenDone has the API server take its next request to another replica.
func closeWhenDone(ctx context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() != nil {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
}

// logFailures says why a replica is not ready, which /readyz withholds.
func logFailures(log logr.Logger, check healthz.Checker) healthz.Checker {
	return func(request *http.Request) error {
		err := check(request)
		if err != nil {
			log.Info("not ready", "reason", err.Error())
		}
		return err
	}
}

func restConfig(kubeconfig string) (*rest.Config, error) {
	loading := clientcmd.NewDefaultClientConfigLoadingRules()
	loading.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(loading, nil).ClientConfig()
	if err != nil {
		return nil, err
	}
	config.ContentType = runtime.ContentTypeProtobuf
	// The default limit would add seconds to paging through thousands of Nodes.
	config.QPS, config.Burst = 50, 100
	return config, nil
}
