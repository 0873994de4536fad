package tailor

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/csi-tailor/csi-tailor/rules"
)

const (
	recordVersion = 1
	// maxRecordSize leaves most of the 256 KiB that annotations may take to others.
	maxRecordSize = 64 << 10
)

// record is the content of RecordKey; docs/record.md describes the format. It
// sits on the pod template, where any change restarts the pods, so it depends
// only on the manifest and the decision, never on the way there.
type record struct {
	Version int    `json:"version"`
	Root    string `json:"root,omitempty"`
	// Paths are kubelet-root's changes.
	Paths []pathChange `json:"paths,omitempty"`
	// Selector holds the entries taken out of nodeSelector.
	Selector map[string]string `json:"selector,omitempty"`
	// Terms is the required node affinity as written, and TailoredTerms as stored.
	Terms         []corev1.NodeSelectorTerm `json:"terms,omitempty"`
	TailoredTerms []corev1.NodeSelectorTerm `json:"tailoredTerms,omitempty"`
	// Tolerations are those appended.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	Class       *classRecord        `json:"class,omitempty"`
}

// pathChange is a field in which the stock root gave way to Root, unless Added or To is set.
type pathChange struct {
	Field     rules.FieldKind `json:"field"`
	Container string          `json:"container,omitempty"`
	Name      string          `json:"name,omitempty"`
	Index     int             `json:"index,omitempty"`
	// At lists which of the string's roots, stock or real, moved. Absent means the first.
	At []int `json:"at,omitempty"`
	// Added marks a variable set to the root, or a mount copied instead of moved.
	Added bool `json:"added,omitempty"`
	// From and To hold a hostPath's path or type that was replaced whole.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

func (c pathChange) field() rules.Field {
	return rules.Field{Kind: c.Field, Container: c.Container, Name: c.Name, Index: c.Index}
}

var pathFields = []rules.FieldKind{
	rules.HostPath, rules.HostPathType, rules.VolumeMount, rules.Command, rules.Args, rules.Env, rules.WorkingDir,
	rules.LivenessProbe, rules.ReadinessProbe, rules.StartupProbe, rules.PostStart, rules.PreStop,
}

// record returns nil and no error for an object that has none, or is nil.
func (o *Object) record() (*record, error) {
	text, has := o.recordText()
	if !has {
		return nil, nil
	}
	r, err := parseRecord(text)
	if err == nil && (r.Class != nil) != (o.Class != nil) {
		return nil, errors.New("it belongs to another kind of object")
	}
	return r, err
}

func parseRecord(text string) (*record, error) {
	if len(text) > maxRecordSize {
		return nil, fmt.Errorf("it has %d bytes, and the limit is %d", len(text), maxRecordSize)
	}
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal([]byte(text), &header); err != nil {
		return nil, fmt.Errorf("it is damaged: %.80s", err.Error())
	}
	if header.Version > recordVersion {
		return nil, fmt.Errorf("it has format version %d; upgrade csi-tailor", header.Version)
	}
	var r record
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&r)
	if err == nil {
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %.80s", err.Error())
	}
	return &r, nil
}

// validate checks the whole of a record, which anyone who may write a workload can send.
func (r *record) validate() error {
	onlyClass := record{Version: r.Version, Class: r.Class}
	switch {
	case r.Version != recordVersion:
		return errors.New("no format version")
	case r.Class != nil && !equal(*r, onlyClass):
		return errors.New("changes to both a class and a pod")
	case r.Class != nil:
		return r.Class.validate()
	case len(r.inForce()) == 0:
		return errors.New("no changes")
	case len(r.Selector)+len(r.Terms) > 0 && len(r.TailoredTerms) == 0:
		return errors.New("a role without tailoredTerms")
	case len(r.Paths) == 0 && r.Root == "":
		return nil
	case r.Root == "" || r.Root == rules.StockRoot:
		return errors.New("paths without a root that they moved to")
	}
	// The changes can only be read with a valid root.
	if err := rules.ValidateRoot(r.Root); err != nil {
		return err
	}
	seen := make(map[rules.Field]bool, len(r.Paths))
	for _, c := range r.Paths {
		if !c.possible() || seen[c.field()] {
			return fmt.Errorf("an impossible change to %.30q", c.Field)
		}
		if _, moves := r.apply(c, c.Name); c.Field == rules.VolumeMount && !moves {
			return errors.New("a mount outside the kubelet's directory")
		}
		seen[c.field()] = true
	}
	return nil
}

func (c pathChange) possible() bool {
	whole := c.Field == rules.HostPathType || c.Field == rules.HostPath && c.To != ""
	return slices.Contains(pathFields, c.Field) && whole == (c.To != "") &&
		(!c.Added || c.Field == rules.Env || c.Field == rules.VolumeMount) &&
		c.Index >= 0 && slices.IsSorted(c.At) && (len(c.At) == 0 || c.At[0] >= 0)
}

// String returns the annotation's value, which is empty for no record.
func (r *record) String() string {
	if r == nil {
		return ""
	}
	data, _ := json.Marshal(r) // Plain data: this cannot fail.
	return string(data)
}

func (r *record) inForce() []rules.Rule {
	var inForce []rules.Rule
	if r == nil {
		return nil
	}
	for i, used := range []bool{len(r.TailoredTerms) > 0, len(r.Tolerations) > 0, len(r.Paths) > 0, r.Class != nil} {
		if used {
			inForce = append(inForce, []rules.Rule{rules.RoleSelector, rules.RoleToleration, rules.KubeletRoot, rules.Provisioner}[i])
		}
	}
	return inForce
}

// newRecord returns nil for a plan with no edits.
func newRecord(written, tailored *corev1.PodSpec, plan rules.Plan) (*record, error) {
	if len(plan.Edits) == 0 {
		return nil, nil
	}
	r := &record{Version: recordVersion, Root: plan.Root}
	for _, edit := range plan.Edits {
		switch edit.Field.Kind {
		case rules.NodeSelector:
			if r.Selector == nil {
				r.Selector = map[string]string{}
			}
			r.Selector[edit.Field.Name] = edit.From
		case rules.NodeAffinity:
			r.Terms, r.TailoredTerms = requiredTerms(written), requiredTerms(tailored)
		case rules.Tolerations:
			r.Tolerations = tailored.Tolerations[len(written.Tolerations):]
		default:
			change, err := r.describe(edit)
			if err != nil {
				return nil, err
			}
			r.Paths = append(r.Paths, change)
		}
	}
	if size := len(r.String()); size > maxRecordSize {
		return nil, fmt.Errorf("its record would have %d bytes, and the limit is %d", size, maxRecordSize)
	}
	if err := r.validate(); err != nil {
		return nil, fmt.Errorf("its record would hold %w; give each volume, container and mount a name of its own", err)
	}
	return r, nil
}

func (r *record) describe(edit rules.Edit) (pathChange, error) {
	f := edit.Field
	c := pathChange{Field: f.Kind, Container: f.Container, Name: f.Name, Index: f.Index}
	from := edit.From
	if c.Added = from == "" && f.Kind != rules.HostPathType; c.Added {
		if f.Kind == rules.Env {
			return c, nil
		}
		from = f.Name
	}
	if c.At = movedOrdinals(from, edit.To, r.Root); slices.Equal(c.At, []int{0}) {
		c.At = nil
	}
	forward, _ := r.apply(c, from)
	if back, _ := r.revert(c, edit.To); forward == edit.To && back == from {
		return c, nil
	}
	if f.Kind != rules.HostPath && f.Kind != rules.HostPathType {
		return c, fmt.Errorf("the change to %s could not be reversed", f)
	}
	c.At, c.From, c.To = nil, edit.From, edit.To
	return c, nil
}

// prior returns what the rules need to keep this decision through unclear facts.
func (r *record) prior() rules.Prior {
	if r == nil {
		return rules.Prior{}
	}
	prior := rules.Prior{Root: r.Root, Tolerations: r.Tolerations}
	named := append(slices.Collect(maps.Keys(r.Selector)), keysOf(r.Terms)...)
	prior.RoleKeys = slices.DeleteFunc(keysOf(r.TailoredTerms), func(key string) bool { return slices.Contains(named, key) })
	return prior
}

func keysOf(terms []corev1.NodeSelectorTerm) []string {
	var keys []string
	for _, term := range terms {
		for _, e := range term.MatchExpressions {
			keys = append(keys, e.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// settings returns settings under which the rules would decide much the same.
func (r *record) settings() settings {
	return settings{
		recorded: true, rules: r.inForce(), root: r.Root,
		keepStock: slices.ContainsFunc(r.Paths, func(c pathChange) bool { return c.Added && c.Field == rules.VolumeMount }),
	}
}

// equal treats empty and absent alike, as the API server does.
func equal[T any](a, b T) bool { return equality.Semantic.DeepEqual(a, b) }
