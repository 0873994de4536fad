package tailor

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ErrTooLarge is the error for an object past one of sizeLimits.
var ErrTooLarge = errors.New("too large to tailor")

// sizeLimits are checked on the text, since {} is two bytes there and 400 as a
// Container. The largest upstream manifests use a thirtieth of each.
var sizeLimits = []struct {
	mark, name string
	most       int
}{
	{"{", "JSON objects", 5_000}, {",", "values", 15_000}, {"kubelet", "mentions of the kubelet", 3_000},
}

// workloadJSON is what DaemonSets, Deployments and StatefulSets have in common.
type workloadJSON struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

// Decode reads an object of a supported kind from JSON.
func Decode(kind string, data []byte) (*Object, error) {
	if len(data) == 0 {
		return nil, errors.New("the " + kind + " is missing")
	}
	tailored := MayHaveRecord(data)
	for _, limit := range sizeLimits {
		// Tailoring an object must not take it past a limit.
		if tailored {
			limit.most *= 2
		}
		if count := bytes.Count(data, []byte(limit.mark)); count > limit.most {
			return nil, fmt.Errorf("%w: the %s has %d %s, and the limit is %d", ErrTooLarge, kind, count, limit.name, limit.most)
		}
	}
	if kind == classKind {
		class, err := unmarshal[storagev1.StorageClass](kind, data)
		if err != nil {
			return nil, err
		}
		return FromClass(class), nil
	}
	workload, err := unmarshal[workloadJSON](kind, data)
	if err != nil {
		return nil, err
	}
	return &Object{Kind: kind, Meta: &workload.Metadata, Template: &workload.Spec.Template}, nil
}

// MayHaveRecord is for an object that cannot be decoded.
func MayHaveRecord(data []byte) bool { return bytes.Contains(data, []byte(`"`+RecordKey+`"`)) }

// unmarshal gives what Kubernetes' own decoder would, in half the time.
func unmarshal[T any](kind string, data []byte) (*T, error) {
	var value T
	err := json.Unmarshal(data, &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if mistake, located := errors.AsType[*json.SemanticError](err); located && mistake.Err == nil {
		// The library's own wording varies on purpose.
		err = fmt.Errorf("%.200s must be of type %s", mistake.JSONPointer, mistake.GoType)
	}
	if err != nil {
		return nil, fmt.Errorf("not a valid %s: %w", kind, err)
	}
	return &value, nil
}
