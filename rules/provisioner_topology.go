package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// IsZoneParameter reports whether an in-tree provisioner's parameter is
// topology in disguise, which unlike a parameter may change.
func IsZoneParameter(provisioner, key string) bool {
	return (strings.EqualFold(key, "zone") || strings.EqualFold(key, "zones")) &&
		slices.ContainsFunc(targets, func(c target) bool { return c.inTree == provisioner && c.zoneParameters })
}

func (t *translation) translateTopology() *refusal {
	if r := t.zonesToTopology(); r != nil {
		return r
	}
	if t.target.mendTopology == nil {
		return nil
	}
	if r := t.target.mendTopology(t); r != nil {
		return r
	}
	return t.tidyTopology()
}

func (t *translation) zonesToTopology() *refusal {
	keys := filter(slices.Sorted(maps.Keys(t.from.Parameters)), func(key string) bool { return IsZoneParameter(t.from.Provisioner, key) })
	switch {
	case len(keys) == 0:
		return nil
	case len(keys) > 1:
		return badParameter(keys[0], "conflicts with "+keys[1]+"; keep one")
	case len(t.from.AllowedTopologies) > 0:
		return badParameter(keys[0], "conflicts with allowedTopologies; keep one")
	}
	value := t.from.Parameters[keys[0]]
	zones := strings.Split(value, ",")
	for i := range zones {
		zones[i] = strings.TrimSpace(zones[i])
	}
	if slices.Contains(zones, "") {
		return badParameter(keys[0], quote(value)+" holds an empty zone; correct it")
	}
	if len(zones) > 1 && strings.EqualFold(keys[0], "zone") {
		return badParameter(keys[0], "takes one zone; use zones for "+quote(value))
	}
	slices.Sort(zones)
	t.to.AllowedTopologies = []corev1.TopologySelectorTerm{{
		MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{{Key: corev1.LabelTopologyZone, Values: zones}},
	}}
	return nil
}

func (t *translation) renameToZoneKey(keys ...string) {
	for _, term := range t.to.AllowedTopologies {
		for i, e := range term.MatchLabelExpressions {
			if slices.Contains(keys, e.Key) {
				term.MatchLabelExpressions[i].Key = corev1.LabelTopologyZone
			}
		}
	}
}

// tidyTopology removes the repeats that renaming makes, which the API server rejects.
func (t *translation) tidyTopology() *refusal {
	var terms []corev1.TopologySelectorTerm
	seen := map[string]bool{}
	for _, term := range t.to.AllowedTopologies {
		var merged []corev1.TopologySelectorLabelRequirement
		position := map[string]int{}
		for _, e := range term.MatchLabelExpressions {
			i, repeated := position[e.Key]
			if !repeated {
				position[e.Key] = len(merged)
				merged = append(merged, corev1.TopologySelectorLabelRequirement{Key: e.Key, Values: unique(e.Values)})
				continue
			}
			merged[i].Values = filter(merged[i].Values, func(value string) bool { return slices.Contains(e.Values, value) })
			if len(merged[i].Values) == 0 {
				return unsafe(Field{Kind: ClassTopologies}, "one term's values for "+quote(e.Key)+" have nothing in common; correct the term")
			}
		}
		identity := map[string][]string{}
		for _, e := range merged {
			identity[e.Key] = slices.Sorted(slices.Values(e.Values))
		}
		if id := fmt.Sprintf("%q", identity); !seen[id] {
			seen[id] = true
			terms = append(terms, corev1.TopologySelectorTerm{MatchLabelExpressions: merged})
		}
	}
	t.to.AllowedTopologies = terms
	return nil
}

func unique(values []string) []string {
	seen := make(map[string]bool, len(values))
	return filter(values, func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return !repeated
	})
}
