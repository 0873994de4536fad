package tailor

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"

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
	if from == to {
		return nil, nil
	}
	if from.Class != nil {
		return diff(from.Class, to.Class, "")
	}
	template := from.Template
	var patch []jsonpatch.Operation
	if len(removals) > 0 {
		if equal(template, to.Template) {
			return nil, nil
		}
		template = template.DeepCopy()
		for _, r := range removals {
			patch = append(patch, r.apply(&template.Spec))
		}
	}
	rest, err := diff(template, to.Template, templatePointer)
	return append(patch, rest...), err
}

func (r removal) apply(pod *corev1.PodSpec) jsonpatch.Operation {
	pointer := templatePointer + "/spec"
	if r.kind == rules.Tolerations {
		pod.Tolerations = slices.Delete(pod.Tolerations, r.index, r.index+1)
	} else {
		c, list, i := locateContainer(pod, r.container)
		pointer = fmt.Sprintf("%s/%s/%d", pointer, list, i)
		if r.kind == rules.Env {
			c.Env = slices.Delete(c.Env, r.index, r.index+1)
		} else {
			c.VolumeMounts = slices.Delete(c.VolumeMounts, r.index, r.index+1)
		}
	}
	return jsonpatch.NewOperation("remove", fmt.Sprintf("%s/%s/%d", pointer, r.kind, r.index), nil)
}

func diff[T any](from, to *T, pointer string) ([]jsonpatch.Operation, error) {
	var lessFrom, lessTo T
	keepDifferences(reflect.ValueOf(from).Elem(), reflect.ValueOf(to).Elem(), reflect.ValueOf(&lessFrom).Elem(), reflect.ValueOf(&lessTo).Elem())
	before, err := json.Marshal(&lessFrom)
	if err != nil {
		return nil, err
	}
	after, err := json.Marshal(&lessTo)
	if err != nil {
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

// keepDifferences copies two values without the fields that they share. That
// gives the same patch, and spares the library most of its work.
func keepDifferences(a, b, lessA, lessB reflect.Value) {
	switch {
	case a.IsZero() && b.IsZero():
	case a.Kind() == reflect.Struct && !encodesItself(a):
		for i := range a.NumField() {
			keepDifferences(a.Field(i), b.Field(i), lessA.Field(i), lessB.Field(i))
		}
	case reflect.DeepEqual(a.Addr().Interface(), b.Addr().Interface()):
	case a.Kind() == reflect.Slice && a.Type().Elem().Kind() == reflect.Struct && a.Len() == b.Len():
		lessA.Set(reflect.MakeSlice(a.Type(), a.Len(), a.Len()))
		lessB.Set(reflect.MakeSlice(b.Type(), b.Len(), b.Len()))
		for i := range a.Len() {
			keepDifferences(a.Index(i), b.Index(i), lessA.Index(i), lessB.Index(i))
		}
	default:
		lessA.Set(a)
		lessB.Set(b)
	}
}

func encodesItself(v reflect.Value) bool {
	_, does := reflect.TypeAssert[json.Marshaler](v.Addr())
	return does
}

func orderKey(pointer string) string {
	if parent := strings.TrimRight(pointer, "0123456789"); strings.HasSuffix(parent, "/") {
		return parent
	}
	return pointer
}
