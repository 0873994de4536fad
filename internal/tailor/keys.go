package tailor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/csi-tailor/csi-tailor/rules"
)

func looksLikeOurs(key string) bool {
	const prefix = "csi-tailor"
	return len(key) > len(prefix) && strings.EqualFold(key[:len(prefix)], prefix) && strings.ContainsAny(key[len(prefix):][:1], "./")
}

// IgnoredKeys describes the annotations and labels that look like ours, but that nothing reads where they stand.
func (o *Object) IgnoredKeys() []string {
	const shown = 3
	annotations := []string{rules.ModeKey, rules.RulesKey, rules.KubeletRootKey, rules.KeepStockMountsKey, rules.ReplanKey}
	if o.Class != nil {
		annotations = []string{rules.ModeKey, rules.RulesKey, rules.ProvisionerKey}
	}
	var texts []string
	check := func(where string, found map[string]string, read ...string) {
		for _, key := range slices.Sorted(maps.Keys(found)) {
			if len(texts) == shown || !looksLikeOurs(key) || slices.Contains(read, key) || key == rules.RecordKey {
				continue
			}
			key = key[:min(len(key), 80)]
			nearest := slices.MinFunc(annotations, func(a, b string) int {
				return levenshtein.ComputeDistance(key, a) - levenshtein.ComputeDistance(key, b)
			})
			texts = append(texts, fmt.Sprintf("the %s %q is ignored; the nearest that a %s takes is the annotation %s", where, key, o.Kind, nearest))
		}
	}
	check("annotation", o.Meta.Annotations, annotations...)
	check("label", o.Meta.Labels, rules.ModeKey)
	if o.Template != nil {
		check("pod annotation", o.Template.Annotations, annotations...)
		// Charts put their common labels on the pods too.
		check("pod label", o.Template.Labels, append(slices.Collect(maps.Keys(o.Meta.Labels)), rules.RootNameKey)...)
	}
	return texts
}

// HasKeys reports whether the object has any annotation or label that looks like ours.
func (o *Object) HasKeys() bool {
	_, hasMode := o.Mode()
	return hasMode || o.HasRecord() || len(o.IgnoredKeys()) > 0
}
