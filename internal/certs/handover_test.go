package certs

import (
	"crypto/tls"
	"crypto/x509"
	"testing"
	"time"

	"github.com/cert-manager/cert-manager/pkg/util/pki"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func at(seconds int) time.Time { return epoch.Add(time.Duration(seconds) * time.Second) }

// issue returns a CA that is valid for 1,000 seconds, and a leaf for the same time.
func issue(t *testing.T, from int) (*x509.Certificate, *tls.Certificate) {
	key, err := pki.GenerateECPrivateKey(256)
	require.NoError(t, err)
	template := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign, NotBefore: at(from), NotAfter: at(from + 1000)}
	_, ca, err := pki.SignCertificate(template, template, key.Public(), key)
	require.NoError(t, err)
	_, leaf, err := pki.SignCertificate(&x509.Certificate{NotBefore: ca.NotBefore, NotAfter: ca.NotAfter}, ca, key.Public(), key)
	require.NoError(t, err)
	return ca, &tls.Certificate{Leaf: leaf}
}

func TestHandover(t *testing.T) {
	oldCA, oldLeaf := issue(t, 0)
	newCA, newLeaf := issue(t, 600)
	old, both := []*x509.Certificate{oldCA}, []*x509.Certificate{newCA, oldCA}
	serves := func(h *handover, newest *tls.Certificate, trusted []*x509.Certificate, now int) *tls.Certificate {
		h.observe(newest, trusted, at(now))
		certificate, _ := h.GetCertificate(nil)
		return certificate
	}

	running := &handover{settle: 30 * time.Second}
	assert.Same(t, oldLeaf, serves(running, oldLeaf, old, 0), "a first install does not wait")
	assert.Same(t, oldLeaf, serves(running, newLeaf, old, 700), "the new CA is not published")
	assert.Same(t, oldLeaf, serves(running, newLeaf, both, 701))
	assert.Same(t, oldLeaf, serves(running, newLeaf, both, 730))
	assert.Same(t, newLeaf, serves(running, newLeaf, both, 731))

	starting := &handover{settle: 30 * time.Second}
	assert.Nil(t, serves(starting, newLeaf, both, 601), "just after a rotation")
	assert.Same(t, newLeaf, serves(starting, newLeaf, both, 630))

	late := &handover{settle: 30 * time.Second, serving: oldLeaf}
	assert.Same(t, newLeaf, serves(late, newLeaf, both, 990), "the old leaf would expire first")
}

func TestBundleKeepsUnexpiredCAs(t *testing.T) {
	oldCA, _ := issue(t, 0)
	newCA, _ := issue(t, 600)
	known := parseBundle(append([]byte("junk\n"), encodeBundle([]*x509.Certificate{oldCA, oldCA})...))
	assert.Equal(t, []*x509.Certificate{newCA, oldCA}, mergeBundle(known, []*x509.Certificate{newCA}, at(999)))
	assert.Equal(t, []*x509.Certificate{newCA}, mergeBundle(known, []*x509.Certificate{newCA}, at(1001)))
}
