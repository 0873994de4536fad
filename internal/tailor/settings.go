package tailor

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/csi-tailor/csi-tailor/rules"
)

// Mode is a value of rules.ModeKey. Any value but these three is audited.
type Mode string

// The modes.
const (
	Enforce  Mode = "enforce"
	Audit    Mode = "audit"
	Disabled Mode = "disabled"
)

// Mode returns the object's own mode, which overrides its namespace's.
func (o *Object) Mode() (mode Mode, set bool) {
	mode, source := o.ModeAndSource()
	return mode, source != ""
}

// ModeAndSource also says where the mode is set, or "".
func (o *Object) ModeAndSource() (Mode, string) {
	if value, set := o.Meta.Annotations[rules.ModeKey]; set {
		return Mode(value), "annotation"
	}
	if value, set := o.Meta.Labels[rules.ModeKey]; set {
		return Mode(value), "label"
	}
	if value, set := o.Setting(rules.ModeKey); set {
		return Mode(value), "pod annotation"
	}
	return "", ""
}

// Setting returns an annotation of the object, or else of its pod template.
func (o *Object) Setting(key string) (value string, set bool) {
	if value, set = o.Meta.Annotations[key]; !set && o.Template != nil {
		value, set = o.Template.Annotations[key]
	}
	return value, set
}

// settings are the annotations that shape a plan.
type settings struct {
	rules []rules.Rule
	root  string
	// keepStock and dropStock are rules.KeepStockMountsKey's "true" and "false".
	keepStock, dropStock bool
	driver               string
	// exclusive is set where the list of rules lacks DefaultRules.
	exclusive bool
	// recorded is set where these stand in for settings that cannot be read.
	recorded bool
}

func (s settings) equal(other settings) bool {
	return slices.Equal(s.rules, other.rules) && s.exclusive == other.exclusive && s.root == other.root && s.keepStock == other.keepStock && s.dropStock == other.dropStock
}

func (o *Object) settings() (settings, error) {
	var s settings
	var mistakes []string
	check := func(key string, err error) {
		if err != nil {
			mistakes = append(mistakes, fmt.Sprintf("annotation %s: %v", key, err))
		}
	}
	if value, set := o.Setting(rules.RulesKey); set {
		var err error
		s.rules, err = ParseRules(value)
		s.exclusive = !strings.Contains(value, DefaultRules)
		check(rules.RulesKey, err)
	}
	if o.Class != nil {
		s.driver, _ = o.Setting(rules.ProvisionerKey)
	} else {
		if value, set := o.Setting(rules.KubeletRootKey); set {
			s.root = value
			check(rules.KubeletRootKey, rules.ValidateRoot(value))
		}
		if value, set := o.Setting(rules.KeepStockMountsKey); set {
			var err error
			if s.keepStock, err = strconv.ParseBool(value); err != nil {
				check(rules.KeepStockMountsKey, fmt.Errorf(`%.60q is not "true" or "false"`, value))
			}
			s.dropStock = !s.keepStock
		}
	}
	if len(mistakes) > 0 {
		return settings{}, errors.New(strings.Join(mistakes, "; "))
	}
	return s, nil
}

// releasesPaths returns the key, if any, by which the object turns kubelet-root off.
func (o *Object) releasesPaths() string {
	if mode, _ := o.Mode(); mode == Disabled {
		return rules.ModeKey
	}
	if s, _ := o.settings(); s.rules != nil && !slices.Contains(s.rules, rules.KubeletRoot) {
		return rules.RulesKey
	}
	return ""
}

// DefaultRules stands, in a list of rules, for those that run unasked.
const DefaultRules = "default"

// ParseRules reads a comma-separated list of rules, and returns them in running order.
func ParseRules(list string) ([]rules.Rule, error) {
	var chosen []rules.Rule
	for name := range strings.SplitSeq(list, ",") {
		rule := rules.Rule(strings.TrimSpace(name))
		if rule == DefaultRules {
			chosen = append(chosen, rules.All()...)
		} else if chosen = append(chosen, rule); !slices.Contains(rules.Known(), rule) {
			return nil, fmt.Errorf("%.60q is not one of the rules %v, or %s", rule, rules.Known(), DefaultRules)
		}
	}
	return intersect(rules.Known(), chosen), nil
}

// intersect returns the rules in both lists, where nil means all.
func intersect(a, b []rules.Rule) []rules.Rule {
	if a == nil {
		return b
	}
	return slices.DeleteFunc(slices.Clone(a), func(rule rules.Rule) bool { return b != nil && !slices.Contains(b, rule) })
}
