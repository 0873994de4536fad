package tailor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/csi-tailor/csi-tailor/internal/podspec"
	"github.com/csi-tailor/csi-tailor/rules"
)

// record is the content of rules.RecordKey; docs/record.md describes the format. It
// sits on the pod template, where any change restarts the pods, so it depends
// only on the manifest and the decision, never on the way there.
type record struct {
	Version int `json:"version"`
	// The default rules read one another's results, so they share a section.
	section
	Class *classRecord `json:"class,omitempty"`
	// Later has a section for each other rule. Format version 1 has none.
	Later []section `json:"rules,omitempty"`
}

// section holds edits that are repeated, reversed and planned again together.
type section struct {
	Rule rules.Rule `json:"rule,omitempty"`
	Root string     `json:"root,omitempty"`
	// Changes are the edits to texts and to keyed lists.
	Changes []change `json:"paths,omitempty"`
	// Selector holds the entries taken out of nodeSelector.
	Selector map[string]string `json:"selector,omitempty"`
	// Terms is the required node affinity as written, and TailoredTerms as stored.
	Terms         []corev1.NodeSelectorTerm `json:"terms,omitempty"`
	TailoredTerms []corev1.NodeSelectorTerm `json:"tailoredTerms,omitempty"`
	// Tolerations are those appended.
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
}

// change is a field in which From gave way to To. Without those, they are the stock root and the section's.
type change struct {
	Field     rules.FieldKind `json:"field"`
	Container string          `json:"container,omitempty"`
	Name      string          `json:"name,omitempty"`
	Index     int             `json:"index,omitempty"`
	// At lists which occurrences of either text were swapped. Absent means the first root, or else the whole value.
	At []int `json:"at,omitempty"`
	// Added marks a new variable, or a mount that was copied instead of moved.
	Added bool   `json:"added,omitempty"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
}

func (c change) field() rules.Field {
	return rules.Field{Kind: c.Field, Container: c.Container, Name: c.Name, Index: c.Index}
}

func (c change) isText() bool  { return c.Field != rules.VolumeMount && !c.Added }
func (c change) isWhole() bool { return c.To != "" && len(c.At) == 0 }

// sections returns those of a record, which may be nil, in the order in which they were made.
func (r *record) sections() []section {
	if r == nil {
		return nil
	}
	return append([]section{r.section}, r.Later...)
}

// of returns a later rule's section, or for "" the default rules'. It may be empty.
func (r *record) of(rule rules.Rule) section {
	for _, s := range r.sections() {
		if s.Rule == rule {
			return s
		}
	}
	return section{Rule: rule}
}

func (s section) isEmpty() bool { return len(s.Changes)+len(s.TailoredTerms)+len(s.Tolerations) == 0 }

func (r *record) inForce() (inForce []rules.Rule) {
	if r == nil {
		return nil
	}
	for i, used := range []bool{len(r.TailoredTerms) > 0, len(r.Tolerations) > 0, len(r.Changes) > 0, r.Class != nil} {
		if used {
			inForce = append(inForce, []rules.Rule{rules.RoleSelector, rules.RoleToleration, rules.KubeletRoot, rules.Provisioner}[i])
		}
	}
	for _, s := range r.Later {
		inForce = append(inForce, s.Rule)
	}
	return inForce
}

func newSection(rule rules.Rule, written, tailored *corev1.PodSpec, plan rules.Plan) (section, error) {
	s := section{Rule: rule, Root: plan.Root}
	for _, edit := range plan.Edits {
		switch edit.Field.Kind {
		case rules.NodeSelector:
			s.Selector = withEntry(s.Selector, edit.Field.Name, edit.From)
		case rules.NodeAffinity:
			s.Terms, s.TailoredTerms = podspec.RequiredTerms(written), podspec.RequiredTerms(tailored)
		case rules.Tolerations:
			s.Tolerations = tailored.Tolerations[len(written.Tolerations):]
		default:
			c, err := s.describe(edit)
			if err != nil {
				return s, err
			}
			s.Changes = append(s.Changes, c)
		}
	}
	return s, nil
}

// describe leaves out what the section's root implies.
func (s section) describe(edit rules.Edit) (change, error) {
	f, from := edit.Field, edit.From
	c := change{Field: f.Kind, Container: f.Container, Name: f.Name, Index: f.Index, From: edit.Swapped.From, To: edit.Swapped.To}
	switch c.Added = from == "" && (f.Kind == rules.Env || f.Kind == rules.VolumeMount); {
	case c.Added && f.Kind == rules.Env:
		if edit.To != s.Root {
			c.To = edit.To
		}
		return c, nil
	case c.Added:
		from = f.Name
	case c.To == "":
		c.From, c.To = edit.From, edit.To
	}
	if edit.Swapped != (rules.Swap{}) {
		c.At = swappedOrdinals(from, edit.To, edit.Swapped)
	}
	if edit.Swapped == s.swapOf(change{}) {
		if c.From, c.To = "", ""; slices.Equal(c.At, []int{0}) {
			c.At = nil
		}
	}
	forward, _ := s.apply(c, from)
	if back, _ := s.revert(c, edit.To); forward == edit.To && back == from {
		return c, nil
	}
	if f.Kind != rules.HostPath {
		return c, fmt.Errorf("the change to %s could not be reversed", f)
	}
	c.At, c.From, c.To = nil, edit.From, edit.To
	return c, nil
}

// prior returns what the rules need to keep this decision through unclear facts.
func (s section) prior() rules.Prior {
	named := append(slices.Collect(maps.Keys(s.Selector)), keysOf(s.Terms)...)
	added := slices.DeleteFunc(keysOf(s.TailoredTerms), func(key string) bool { return slices.Contains(named, key) })
	return rules.Prior{Root: s.Root, Tolerations: s.Tolerations, RoleKeys: added}
}

func keysOf(terms []corev1.NodeSelectorTerm) (keys []string) {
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
		recorded: true, exclusive: true, rules: r.inForce(), root: r.Root,
		keepStock: slices.ContainsFunc(r.Changes, func(c change) bool { return c.Added && c.Field == rules.VolumeMount }),
	}
}

// addedValue returns the value of a variable that was added.
func (s section) addedValue(c change) corev1.EnvVar {
	return corev1.EnvVar{Name: c.Name, Value: cmp.Or(c.To, s.Root)}
}

func withEntry(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = value
	return m
}

// equal treats empty and absent alike, as the API server does.
func equal[T any](a, b T) bool { return equality.Semantic.DeepEqual(a, b) }
