// Package certs supplies the webhook's serving certificate, and renews it with no restart.
package certs

import (
	"context"
	"crypto/tls"
	"fmt"
	"path/filepath"

	"github.com/prometheus/client_golang/prometheus"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
)

// Source has a certificate once it has been running for a moment.
type Source interface {
	// Start keeps the certificate current until the context ends.
	Start(context.Context) error
	// GetCertificate fails while there is none that the API server would trust.
	GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error)
}

// FromFiles serves tls.crt and tls.key from a directory, and follows their changes.
func FromFiles(dir string) (Source, error) {
	watcher, err := certwatcher.New(filepath.Join(dir, corev1.TLSCertKey), filepath.Join(dir, corev1.TLSPrivateKeyKey))
	if err != nil {
		return nil, fmt.Errorf("reading the certificate in %s: %w", dir, err)
	}
	return watcher, nil
}

// ExpiryMetric reports when the certificate being served expires.
func ExpiryMetric(source Source) prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "csi_tailor_certificate_expiry_timestamp_seconds",
		Help: "When the serving certificate expires, in seconds since the epoch; 0 while there is none.",
	}, func() float64 {
		certificate, err := source.GetCertificate(nil)
		if err != nil || certificate.Leaf == nil {
			return 0
		}
		return float64(certificate.Leaf.NotAfter.Unix())
	})
}
