package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/csi-translation-lib/plugins"
)

const (
	reservedPrefix = "csi.storage.k8s.io/"
	fsTypeKey      = reservedPrefix + "fstype"
	// ebsTagPrefix starts a family of keys that the EBS driver reads case-sensitively.
	ebsTagPrefix = "tagSpecification"
)

// secretKey matches the other reserved keys that external-provisioner knows.
var secretKey = regexp.MustCompile(`^csi\.storage\.k8s\.io/((provisioner|controller-publish|node-stage|node-publish|controller-expand|node-expand|controller-modify)-)?secret-name(space)?$`)

type parameters map[string]string

func (p parameters) has(key string) bool {
	_, set := p[key]
	return set
}

// add refuses two spellings of one key that disagree: the winner would be random.
func (p parameters) add(key, value string) *refusal {
	if other, set := p[key]; set && other != value {
		return badParameter(key, fmt.Sprintf("is given twice, as %s and %s; keep one", quote(other), quote(value)))
	}
	p[key] = value
	return nil
}

func badParameter(key, reason string) *refusal {
	return unsafe(Field{Kind: ClassParameters, Name: key}, reason)
}

func (t *translation) translateParameters() *refusal {
	p := parameters{}
	for _, written := range slices.Sorted(maps.Keys(t.from.Parameters)) {
		if IsZoneParameter(t.from.Provisioner, written) {
			continue
		}
		if strings.HasPrefix(strings.ToLower(written), reservedPrefix) && written != fsTypeKey && !secretKey.MatchString(written) {
			return badParameter(written, "external-provisioner rejects reserved keys that it does not know, and minds their case; correct it")
		}
		if r := p.add(t.target.normalKey(written), t.from.Parameters[written]); r != nil {
			return r
		}
	}
	if t.target.mend != nil {
		if r := t.target.mend(t, p); r != nil {
			return r
		}
	}

	// An empty map would be stored as absent, and then break the next apply.
	t.to.Parameters = nil
	for _, key := range slices.Sorted(maps.Keys(p)) {
		spelled, allowed := t.target.spell(key)
		if !allowed {
			return badParameter(t.writtenKey(key), "has no known equivalent for "+t.target.driver+"; remove it, or write a CSI class by hand")
		}
		if t.to.Parameters == nil {
			t.to.Parameters = map[string]string{}
		}
		t.to.Parameters[spelled] = p[key]
	}
	return nil
}

func (t *translation) writtenKey(normal string) string {
	for _, written := range slices.Sorted(maps.Keys(t.from.Parameters)) {
		if t.target.normalKey(written) == normal {
			return written
		}
	}
	return normal
}

func (c target) normalKey(written string) string {
	switch lower := strings.ToLower(written); {
	case c.keys == nil || strings.HasPrefix(written, ebsTagPrefix):
		return written
	case lower == "fstype":
		return fsTypeKey
	default:
		return lower
	}
}

// spell returns a normal key as the driver wants it, if the driver takes it.
func (c target) spell(key string) (string, bool) {
	if strings.HasPrefix(key, ebsTagPrefix) && slices.Contains(c.keys, ebsTagPrefix) || c.keys == nil {
		return key, true
	}
	// Migration drops them from a vSphere class, so they would be new there.
	if secretKey.MatchString(key) {
		return key, c.driver != plugins.VSphereDriverName
	}
	for _, allowed := range c.keys {
		if allowed != ebsTagPrefix && strings.EqualFold(allowed, key) {
			return allowed, true
		}
	}
	return "", false
}
