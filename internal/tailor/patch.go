package tailor

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"

	"github.com/csi-tailor/csi-tailor/internal/podspec"
	"github.com/csi-tailor/csi-tailor/rules"
)

const templatePointer = "/spec/template"

// removal is a list item that recovery took out of the request's pod.
type removal struct {
	kind      rules.FieldKind
	container string
	index     int
}

// createPatch compares the two objects as our types see them, so it never
// mentions a field that they do not know. The library compares lists by
// position, which would leave such fields on the wrong item after a removal;
// removals therefore go first, by themselves.
func createPatch(from, to *Object, removals []removal) ([]jsonpatch.Operation, error) {
	if from.Class != nil {
		return diff(from.Class, to.Class, "")
	}
	if from == to || len(removals) > 0 && equal(from.Template, to.Template) {
		return nil, nil
	}
	before, after := *from.Template, *to.Template
	var patch []jsonpatch.Operation
	if len(removals) > 0 {
		pod := podspec.New(before.Spec.DeepCopy())
		for _, r := range removals {
			patch = append(patch, jsonpatch.NewOperation("remove", r.apply(pod), nil))
		}
		before.Spec = *pod.PodSpec
	}
	blankShared(&before.Spec.Volumes, &after.Spec.Volumes)
	blankShared(&before.Spec.Containers, &after.Spec.Containers)
	rest, err := diff(&before, &after, templatePointer)
	return append(patch, rest...), err
}

// blankShared gives two lists copies without the items that they share, which spares the library most of its work.
func blankShared[T any](a, b *[]T) {
	*a, *b = slices.Clone(*a), slices.Clone(*b)
	for i := range min(len(*a), len(*b)) {
		if equal(&(*a)[i], &(*b)[i]) {
			clear((*a)[i : i+1])
			clear((*b)[i : i+1])
		}
	}
}

// apply takes the item out, and returns where it was.
func (r removal) apply(pod *podspec.Index) (pointer string) {
	c := pod.Container[r.container]
	switch r.kind {
	case rules.Tolerations:
		pod.Tolerations = slices.Delete(pod.Tolerations, r.index, r.index+1)
		return fmt.Sprintf("%s/spec/tolerations/%d", templatePointer, r.index)
	case rules.Env:
		c.Env = slices.Delete(c.Env, r.index, r.index+1)
	default:
		c.VolumeMounts = slices.Delete(c.VolumeMounts, r.index, r.index+1)
	}
	list, i := podspec.Locate(pod.PodSpec, r.container)
	return fmt.Sprintf("%s/spec/%s/%d/%s/%d", templatePointer, list, i, r.kind, r.index)
}

func diff[T any](from, to *T, pointer string) ([]jsonpatch.Operation, error) {
	before, errBefore := json.Marshal(from)
	after, errAfter := json.Marshal(to)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return nil, err
	}
	patch, err := jsonpatch.CreatePatch(before, after)
	for i := range patch {
		patch[i].Path = pointer + patch[i].Path
	}
	// The library walks maps in random order. Operations on one list's items keep theirs.
	slices.SortStableFunc(patch, func(a, b jsonpatch.Operation) int { return strings.Compare(orderKey(a.Path), orderKey(b.Path)) })
	return patch, err
}

func orderKey(pointer string) string {
	if parent := strings.TrimRight(pointer, "0123456789"); strings.HasSuffix(parent, "/") {
		return parent
	}
	return pointer
}
