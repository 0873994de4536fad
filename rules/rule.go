package rules

import "slices"

// Rule is the stable name of a rule.
type Rule string

// definition is all that there is to a rule.
type definition struct {
	name    Rule
	summary string
	// cases, which may be nil, lists what the rule knows by name.
	cases     func() []Case
	byDefault bool
	// planWorkload asks for the changes to a pod. It is nil for a rule on classes.
	planWorkload func(*editor)
}

// definitions holds the rules in the order in which they run.
// Roles come first: they decide the nodes whose root counts.
var definitions = []definition{roleSelector, roleToleration, kubeletRoot, provisioner, sidecarRegistry}

// All returns the rules that run by default, in the order in which they run.
func All() []Rule {
	return slices.DeleteFunc(Known(), func(r Rule) bool { return !r.selected(nil) })
}

// Known returns every rule, those that are off by default too, in the order in which they run.
func Known() []Rule {
	names := make([]Rule, len(definitions))
	for i, d := range definitions {
		names[i] = d.name
	}
	return names
}

func (r Rule) definition() definition {
	if i := slices.IndexFunc(definitions, func(d definition) bool { return d.name == r }); i >= 0 {
		return definitions[i]
	}
	return definition{}
}

// selected reports whether a list of rules, where nil means the default ones, includes r.
func (r Rule) selected(only []Rule) bool {
	return only == nil && r.definition().byDefault || slices.Contains(only, r)
}

// Case is something that a rule knows by name, and what the rule does about it.
type Case struct {
	Subject, Treatment string
}

// Describe returns a rule's purpose and the contents of its tables, as prose.
func (r Rule) Describe() (summary string, cases []Case) {
	d := r.definition()
	if d.cases != nil {
		cases = d.cases()
	}
	return d.summary, cases
}
