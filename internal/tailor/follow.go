package tailor

import (
	"slices"
	"strings"
	"unique"

	corev1 "k8s.io/api/core/v1"

	"github.com/csi-tailor/csi-tailor/rules"
)

// An edit to the stored object can shift a command line, rename a volume,
// variable or container, or put one path in front of another. So each root in
// a request is paired with the stored root that it came from.

// place is one root, stock or real, in one string.
type place struct {
	field   rules.Field
	ordinal int
	real    bool
	// text is the whole string with stock roots, path what follows the root, and lead what precedes it.
	text       unique.Handle[string]
	path, lead string
}

func placesIn(pod *corev1.PodSpec, root string) []place {
	var places []place
	for field, value := range rules.Strings(pod) {
		found := rootsIn(*value, root)
		if len(found) == 0 {
			continue
		}
		var between []string
		var done int
		for _, o := range found {
			between, done = append(between, (*value)[done:o.offset]), o.offset+len(o.root)
		}
		between = append(between, (*value)[done:])
		text := unique.Make(strings.Join(between, rules.StockRoot))
		for i, o := range found {
			path := between[i+1]
			if end := strings.IndexAny(path, " \t\n:;,=\"'"); end >= 0 {
				path = path[:end]
			}
			places = append(places, place{field, i, o.root == root, text, path, between[i]})
		}
	}
	return places
}

// A likeness keeps that part of a place which its pair must share.
type likeness func(place) place

func (p place) list() rules.Field {
	return rules.Field{Kind: p.field.Kind, Container: p.field.Container}
}
func (p place) kind() rules.Field { return rules.Field{Kind: p.field.Kind} }

func byPosition(p place) place { return place{field: p.field, ordinal: p.ordinal} }

// byFlag knows a flag that was shifted and given another path at once.
func byFlag(p place) place {
	if !strings.HasPrefix(p.lead, "-") {
		return place{field: p.field, lead: p.lead}
	}
	return place{field: p.list(), lead: p.lead}
}

func (l likeness) andRoot(p place) place {
	key := l(p)
	key.real = p.real
	return key
}

var (
	// byContent needs the stored pod. The strongest likeness comes first.
	byContent = []likeness{
		func(p place) place { return place{field: p.field, text: p.text, ordinal: p.ordinal} },
		func(p place) place { return place{field: p.list(), text: p.text, ordinal: p.ordinal} },
		func(p place) place { return place{field: p.kind(), text: p.text, ordinal: p.ordinal} },
		func(p place) place { return place{field: p.field, path: p.path} },
		func(p place) place { return place{field: p.list(), path: p.path} },
		byFlag, byPosition,
	}
	// byRecord makes do with what a record holds.
	byRecord = []likeness{
		likeness(byPosition).andRoot,
		func(p place) place { return place{field: p.field, real: p.real} },
		func(p place) place { return place{field: p.list(), real: p.real} },
		byPosition,
		func(p place) place { return place{field: p.kind(), real: p.real} },
	}
)

// movedRoots returns which roots of a pod's strings are the record's doing.
// stored is the pod that the record was stored with, or nil.
func (r *record) movedRoots(pod, stored *corev1.PodSpec) map[rules.Field][]int {
	var earlier []place
	recorded := map[place]bool{}
	for _, c := range r.Paths {
		if c.Field == rules.VolumeMount || c.Added || c.To != "" {
			continue
		}
		for _, ordinal := range c.ordinals() {
			earlier = append(earlier, place{field: c.field(), ordinal: ordinal, real: true})
			recorded[place{field: c.field(), ordinal: ordinal}] = true
		}
	}
	later, likenesses := placesIn(pod, r.Root), byRecord
	if !slices.ContainsFunc(later, func(p place) bool { return p.real }) {
		return nil
	}
	if stored != nil {
		earlier, likenesses = placesIn(stored, r.Root), nil
		for _, l := range byContent {
			likenesses = append(likenesses, l.andRoot, l)
		}
	}

	moved := map[rules.Field][]int{}
	for _, l := range likenesses {
		earlier, later = pair(earlier, later, l, func(from, to place) {
			if to.real && recorded[byPosition(from)] {
				moved[to.field] = append(moved[to.field], to.ordinal)
			}
		})
	}
	return moved
}

// pair calls found for places that are alike, in order, and returns those left over.
func pair(earlier, later []place, l likeness, found func(from, to place)) (restEarlier, restLater []place) {
	waiting := map[place][]int{}
	for i, p := range earlier {
		waiting[l(p)] = append(waiting[l(p)], i)
	}
	paired := make([]bool, len(earlier))
	for _, p := range later {
		queue := waiting[l(p)]
		if len(queue) == 0 {
			restLater = append(restLater, p)
			continue
		}
		waiting[l(p)], paired[queue[0]] = queue[1:], true
		found(earlier[queue[0]], p)
	}
	for i, p := range earlier {
		if !paired[i] {
			restEarlier = append(restEarlier, p)
		}
	}
	return restEarlier, restLater
}
