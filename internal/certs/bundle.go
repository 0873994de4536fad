package certs

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"time"
)

// maxOldCAs bounds the bundle when something keeps deleting the Secret.
const maxOldCAs = 16

// parseBundle skips what it cannot read, so that a damaged bundle heals.
func parseBundle(data []byte) []*x509.Certificate {
	var certificates []*x509.Certificate
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil && certificate.IsCA {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}

// mergeBundle keeps old CAs until they expire: another replica may still serve
// their leaves. Every replica sorts alike, so they agree on the bytes.
func mergeBundle(known, needed []*x509.Certificate, now time.Time) []*x509.Certificate {
	tidy := func(certificates []*x509.Certificate) []*x509.Certificate {
		certificates = slices.DeleteFunc(slices.Clone(certificates), func(c *x509.Certificate) bool { return now.After(c.NotAfter) })
		slices.SortFunc(certificates, func(a, b *x509.Certificate) int {
			return cmp.Or(b.NotBefore.Compare(a.NotBefore), bytes.Compare(a.Raw, b.Raw))
		})
		return slices.CompactFunc(certificates, (*x509.Certificate).Equal)
	}
	known = tidy(known)
	return tidy(slices.Concat(known[:min(len(known), maxOldCAs)], needed))
}

func encodeBundle(certificates []*x509.Certificate) []byte {
	var data []byte
	for _, certificate := range certificates {
		data = append(data, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return data
}
