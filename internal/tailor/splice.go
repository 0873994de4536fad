package tailor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/csi-tailor/csi-tailor/rules"
)

// A record names a moved path by counting the roots in its string, stock and
// real alike. The count is the same before and after a move, survives edits
// elsewhere in the string, and copies none of it. This is part of the format.

// occurrence is a root at an offset in a string.
type occurrence struct {
	offset int
	root   string
}

func rootsIn(s, root string) []occurrence {
	// A record without paths has no root.
	longer, shorter := cmp.Or(root, rules.StockRoot), rules.StockRoot
	if len(longer) < len(shorter) {
		longer, shorter = shorter, longer
	}
	var found []occurrence
	for i := 0; i < len(s); i++ {
		for _, candidate := range [...]string{longer, shorter} {
			if s[i] == '/' && strings.HasPrefix(s[i:], candidate) {
				found = append(found, occurrence{i, candidate})
				i += len(candidate) - 1
				break
			}
		}
	}
	return found
}

func movedOrdinals(from, to, root string) []int {
	var ordinals []int
	before, after := rootsIn(from, root), rootsIn(to, root)
	for i := range min(len(before), len(after)) {
		if before[i].root != after[i].root {
			ordinals = append(ordinals, i)
		}
	}
	return ordinals
}

func (c pathChange) ordinals() []int {
	if len(c.At) == 0 {
		return []int{0}
	}
	return c.At
}

// apply makes a change to the author's value, if the value still calls for it.
func (r *record) apply(c pathChange, value string) (string, bool) {
	if c.To != "" {
		return replaceWhole(value, c.From, c.To)
	}
	return r.splice(value, c.ordinals(), rules.StockRoot, r.Root)
}

// revert undoes a change, if the value still shows it.
func (r *record) revert(c pathChange, value string) (string, bool) {
	if c.To != "" {
		return replaceWhole(value, c.To, c.From)
	}
	return r.splice(value, c.ordinals(), r.Root, rules.StockRoot)
}

func replaceWhole(value, from, to string) (string, bool) {
	if value != from {
		return value, false
	}
	return to, true
}

func (r *record) splice(s string, ordinals []int, from, to string) (string, bool) {
	var out strings.Builder
	var done int
	for i, found := range rootsIn(s, r.Root) {
		if _, chosen := slices.BinarySearch(ordinals, i); chosen && found.root == from {
			out.WriteString(s[done:found.offset])
			out.WriteString(to)
			done = found.offset + len(from)
		}
	}
	return out.String() + s[done:], done > 0
}
