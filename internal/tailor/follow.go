package tailor

import (
	"slices"
	"strings"
	"unique"

	"github.com/csi-tailor/csi-tailor/internal/podspec"
	"github.com/csi-tailor/csi-tailor/rules"
)

// An edit to the stored object can shift a command line, rename a volume,
// variable or container, or put one path in front of another. So each occurrence
// of a swap's texts in a request is paired with the stored one that it came from.

// place is one occurrence of either text, in one string.
type place struct {
	field   rules.Field
	ordinal int
	swapped bool
	// text is the whole string unswapped, and lead what precedes the place. Its word has prefix before it and path after it.
	text               unique.Handle[string]
	lead, prefix, path string
}

func placesIn(pod *podspec.Index, swap rules.Swap) (places []place) {
	for field, value := range rules.Texts(pod.PodSpec) {
		found := occurrences(*value, swap)
		if len(found) == 0 || len(places) > maxOccurrences {
			continue
		}
		var between []string
		var done int
		for _, o := range found {
			between, done = append(between, (*value)[done:o.offset]), o.offset+len(o.text)
		}
		between = append(between, (*value)[done:])
		text := unique.Make(strings.Join(between, "\x00"))
		for i, o := range found {
			const separators = " \t\n:;,=\"'"
			lead, rest := between[i], between[i+1]+" "
			// An editor's /data/pki or /database is no path that moved to /data.
			if o.text == swap.From || swap.From != rules.StockRoot || rules.FollowsRoot(swap.From+rest) {
				prefix, path := lead[strings.LastIndexAny(lead, separators)+1:], rest[:strings.IndexAny(rest, separators)]
				places = append(places, place{field, i, o.text == swap.To, text, lead, strings.TrimRight(prefix, "/"), strings.TrimRight(path, "/")})
			}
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

func byPath(scope rules.Field, p place) place {
	return place{field: scope, prefix: p.prefix, path: p.path}
}

// byFlag knows a flag that was shifted and given another path at once.
func byFlag(p place) place {
	if !strings.HasPrefix(p.lead, "-") {
		return place{field: p.field, lead: p.lead}
	}
	return place{field: p.list(), lead: p.lead}
}

func (l likeness) andText(p place) place {
	key := l(p)
	key.swapped = p.swapped
	return key
}

var (
	// byContent needs the stored pod. The strongest likeness comes first.
	byContent = []likeness{
		func(p place) place { return place{field: p.field, text: p.text, ordinal: p.ordinal} },
		func(p place) place { return place{field: p.list(), text: p.text, ordinal: p.ordinal} },
		func(p place) place { return place{field: p.kind(), text: p.text, ordinal: p.ordinal} },
		func(p place) place { return byPath(p.field, p) },
		func(p place) place { return byPath(p.list(), p) },
		func(p place) place { return byPath(rules.Field{Container: p.field.Container}, p) },
		byFlag,
		func(p place) place { return place{field: p.field, ordinal: p.ordinal, prefix: p.prefix} },
	}
	// byRecord makes do with what a record holds.
	byRecord = []likeness{
		likeness(byPosition).andText,
		func(p place) place { return place{field: p.field, swapped: p.swapped} },
		func(p place) place { return place{field: p.list(), swapped: p.swapped} },
		byPosition,
		func(p place) place { return place{field: p.kind(), swapped: p.swapped} },
	}
)

// follow returns the occurrences in a pod that some changes swapped. stored is the pod that they were stored with, or nil.
func follow(swap rules.Swap, changes []change, pod, stored *podspec.Index) map[rules.Field][]int {
	var earlier []place
	recorded := map[place]bool{}
	for _, c := range changes {
		for _, ordinal := range c.ordinals() {
			earlier = append(earlier, place{field: c.field(), ordinal: ordinal, swapped: true})
			recorded[place{field: c.field(), ordinal: ordinal}] = true
		}
	}
	later, likenesses := placesIn(pod, swap), byRecord
	if !slices.ContainsFunc(later, func(p place) bool { return p.swapped }) {
		return nil
	}
	if stored != nil {
		earlier, likenesses = placesIn(stored, swap), nil
		for _, l := range byContent {
			likenesses = append(likenesses, l.andText, l)
		}
	}

	moved := map[rules.Field][]int{}
	for _, l := range likenesses {
		earlier, later = pair(earlier, later, l, func(from, to place) {
			if to.swapped && recorded[byPosition(from)] {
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
