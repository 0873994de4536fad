package doctor

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"
)

// savedHeaderName is the ConfigMap in a saved List that says how it was saved. docs/doctor.md describes the format.
const savedHeaderName = "csi-tailor-doctor"

const unavailablePrefix = "unavailable."

type savedHeader struct {
	at            time.Time
	serverVersion *version.Version
	namespace     string
	// resources were read, so that having none of one means that there were none.
	resources   []string
	unavailable map[string]string
}

func parseSavedHeader(data []byte) (*savedHeader, error) {
	var from corev1.ConfigMap
	if err := json.Unmarshal(data, &from); err != nil {
		return nil, err
	}
	at, err := time.Parse(time.RFC3339, from.Data["savedAt"])
	if err != nil {
		return nil, fmt.Errorf("savedAt: %w", err)
	}
	h := &savedHeader{at: at, namespace: from.Data["namespace"], resources: strings.Split(from.Data["resources"], ","), unavailable: map[string]string{}}
	// Without a version, the nodes' counts.
	h.serverVersion, _ = version.ParseMajorMinor(from.Data["serverVersion"])
	for key, reason := range from.Data {
		if resource, is := strings.CutPrefix(key, unavailablePrefix); is {
			h.unavailable[resource] = reason
		}
	}
	return h, nil
}

// archive collects what the checks need of each object that they read.
type archive struct {
	items     bytes.Buffer
	seen      map[Ref]bool
	resources map[string]bool
	err       error
}

func (a *archive) add(o object) {
	kinds, _, err := scheme.Scheme.ObjectKinds(o)
	if err != nil {
		a.err = err
		return
	}
	if ref := (Ref{kinds[0].Kind, o.GetNamespace(), o.GetName()}); !a.seen[ref] {
		a.seen[ref], o = true, redacted(o)
		o.GetObjectKind().SetGroupVersionKind(kinds[0])
		item, err := yaml.Marshal([]object{o})
		a.items.Write(item)
		a.err = cmp.Or(a.err, err)
	}
}

// list returns the archive as a List.
func (a *archive) list(s *snapshot, namespace string) ([]byte, error) {
	header := &corev1.ConfigMap{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"}, ObjectMeta: metav1.ObjectMeta{Name: savedHeaderName},
		Data: map[string]string{"savedAt": s.now.UTC().Format(time.RFC3339), "resources": strings.Join(slices.Sorted(maps.Keys(a.resources)), ",")},
	}
	if namespace != "" {
		header.Data["namespace"] = namespace
	}
	if v := s.inventory.ServerVersion; v != nil {
		header.Data["serverVersion"] = v.String()
	}
	for _, gap := range s.notChecked {
		if neededFor[gap.Resource] != "" {
			header.Data[unavailablePrefix+gap.Resource] = gap.Reason
		}
	}
	first, err := yaml.Marshal([]*corev1.ConfigMap{header})
	return slices.Concat([]byte("apiVersion: v1\nkind: List\nitems:\n"), first, a.items.Bytes()), cmp.Or(a.err, err)
}
