package tailor

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// classRecord holds a class as written, and enough to recognise the result.
type classRecord struct {
	Provisioner       string                        `json:"provisioner"`
	Parameters        map[string]string             `json:"parameters,omitempty"`
	AllowedTopologies []corev1.TopologySelectorTerm `json:"allowedTopologies,omitempty"`
	Driver            string                        `json:"driver"`
	ParametersDigest  string                        `json:"parametersDigest"`
	TopologyDigest    string                        `json:"topologyDigest"`
}

func (c *classRecord) validate() error {
	if c.Provisioner == "" || c.Driver == "" {
		return errors.New("no provisioner")
	}
	return nil
}

func newClassRecord(written, tailored *storagev1.StorageClass) *record {
	return &record{Version: firstVersion, Class: &classRecord{
		Provisioner: written.Provisioner, Parameters: written.Parameters, AllowedTopologies: written.AllowedTopologies,
		Driver: tailored.Provisioner, ParametersDigest: parametersDigest(tailored), TopologyDigest: topologyDigest(tailored),
	}}
}

func parametersDigest(class *storagev1.StorageClass) string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(class.Parameters)) {
		words = append(words, key, class.Parameters[key])
	}
	return digest(words)
}

func topologyDigest(class *storagev1.StorageClass) string {
	var words []string
	for _, term := range class.AllowedTopologies {
		words = append(words, "term")
		for _, e := range term.MatchLabelExpressions {
			words = append(append(words, "key", e.Key), e.Values...)
		}
	}
	return digest(words)
}

// digest is part of the record's format.
func digest(words []string) string {
	hash := sha256.New()
	for _, word := range words {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(word), word)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// editedParameter allows for a merge, which mixes the stored keys with the manifest's.
func (c *classRecord) editedParameter(sent, stored *storagev1.StorageClass) (key string, edited bool) {
	same := func(key string, other map[string]string) bool {
		value, isSent := sent.Parameters[key]
		expected, isExpected := other[key]
		return isSent && isExpected && value == expected || c.isZone(key)
	}
	if key, edited = firstKey(c.Parameters, func(key string) bool { return !same(key, c.Parameters) }); edited {
		return key, true
	}
	return firstKey(sent.Parameters, func(key string) bool { return !same(key, c.Parameters) && !same(key, stored.Parameters) })
}

func firstKey(parameters map[string]string, matches func(string) bool) (string, bool) {
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if matches(key) {
			return key, true
		}
	}
	return "", false
}

func (c *classRecord) isZone(key string) bool { return rules.IsZoneParameter(c.Provisioner, key) }

// withZones returns the recorded parameters with their zones taken from others.
func (c *classRecord) withZones(others map[string]string) map[string]string {
	merged := map[string]string{}
	for key, value := range c.Parameters {
		if !c.isZone(key) {
			merged[key] = value
		}
	}
	for key, value := range others {
		if c.isZone(key) {
			merged[key] = value
		}
	}
	return merged
}
