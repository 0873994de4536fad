package certs

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"sync"
	"time"
)

// maxSettle is ample for every API server to see a new caBundle, and for a
// new leaf to become valid on a clock that runs behind.
const maxSettle = 30 * time.Second

// handover decides when a new leaf takes the old one's place. The library
// re-signs the moment that it replaces the CA, before anyone trusts it.
type handover struct {
	settle time.Duration

	mu               sync.Mutex
	serving, waiting *tls.Certificate
	// issuer signed the serving leaf, and since is when the waiting one was first seen trusted.
	issuer *x509.Certificate
	since  time.Time
	// cause is why there is no certificate yet.
	cause error
}

func (h *handover) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.serving == nil {
		return nil, cmp.Or(h.cause, errors.New("no certificate has been signed yet"))
	}
	return h.serving, nil
}

func (h *handover) servingCA() []*x509.Certificate {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.issuer == nil {
		return nil
	}
	return []*x509.Certificate{h.issuer}
}

// waitFor notes that the API server's trust is in doubt, which restarts the wait.
func (h *handover) waitFor(cause error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cause, h.waiting = cause, nil
}

// observe takes the library's newest leaf, or nil, and the CAs in the published caBundle.
func (h *handover) observe(newest *tls.Certificate, trusted []*x509.Certificate, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if newest == nil || newest == h.serving {
		return
	}
	i := slices.IndexFunc(trusted, func(ca *x509.Certificate) bool { return newest.Leaf.CheckSignatureFrom(ca) == nil })
	if i < 0 {
		return
	}
	if newest != h.waiting {
		h.waiting, h.since = newest, now
	}
	ready := now.Sub(h.since) >= h.settle
	if h.serving == nil {
		// A starting replica waits only just after a rotation, when others still serve.
		ready = ready || len(trusted) == 1 || now.Sub(trusted[i].NotBefore) >= h.settle
		h.cause = errors.New("waiting for API servers to learn of the new CA")
	} else if now.After(h.serving.Leaf.NotAfter.Add(-h.settle / 2)) {
		ready = true
	}
	if ready {
		h.serving, h.issuer = newest, trusted[i]
	}
}
