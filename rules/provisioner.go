package rules

// provisioner replaces a StorageClass's in-tree provisioner with its CSI
// driver. A wrong class means wrong zones or unencrypted disks, so anything
// without a known equivalent is refused.
//
// Fields: provisioner, parameters, allowedTopologies.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/csi-translation-lib/plugins"
)

// Provisioner is the rule that replaces in-tree provisioners.
const Provisioner Rule = "provisioner"

var provisioner = definition{
	name: Provisioner, byDefault: true,
	summary: "Replaces a new StorageClass's in-tree provisioner with its CSI driver.",
	cases: func() (cases []Case) {
		for _, t := range targets {
			cases = append(cases, Case{t.inTree, fmt.Sprintf("Becomes %s, with %s", t.driver, cmp.Or(strings.Join(t.keys, ", "), "any parameter"))})
		}
		for _, name := range slices.Sorted(maps.Keys(removedPlugins)) {
			cases = append(cases, Case{name, "Refused: it " + removedPlugins[name].when})
		}
		return cases
	},
}

// ClassOptions adjusts PlanClass. The zero value picks the usual driver.
type ClassOptions struct {
	// Rules limits the rules that run. Nil means all.
	Rules []Rule
	// Driver chooses the target where there are several.
	Driver string
	// TopologyOnly is for a class that Driver serves already. Its provisioner
	// and parameters cannot change, so only allowedTopologies is planned.
	TopologyOnly bool
}

// PlanClass returns the class as it should be created on this cluster, and why.
func PlanClass(class *storagev1.StorageClass, facts *Facts, options ClassOptions) (*storagev1.StorageClass, Plan) {
	var plan Plan
	if !Provisioner.selected(options.Rules) {
		return class.DeepCopy(), plan
	}
	if lower := strings.ToLower(class.Provisioner); lower != class.Provisioner && isInTree(lower) {
		plan.refuse(Provisioner, &refusal{Field{Kind: ClassProvisioner}, Misspelt, fmt.Sprintf(
			"nothing serves %s, since a provisioner's name is case-sensitive, so its claims stay Pending; write %s", quote(class.Provisioner), lower)})
		return class.DeepCopy(), plan
	}
	if removed, isRemoved := removedPlugins[class.Provisioner]; isRemoved {
		plan.refuse(Provisioner, &refusal{Field{Kind: ClassProvisioner}, PluginRemoved, fmt.Sprintf(
			"%s %s, after which its claims fail, and no CSI class can be derived from this one; write one for %s",
			class.Provisioner, removed.when, removed.successor)})
		return class.DeepCopy(), plan
	}
	t := &translation{from: class, to: class.DeepCopy(), facts: facts}
	if r := t.run(options); r != nil {
		plan.refuse(Provisioner, r)
		return class.DeepCopy(), plan
	}
	t.describe()
	return t.to, t.plan
}

func isInTree(provisioner string) bool {
	_, isRemoved := removedPlugins[provisioner]
	return isRemoved || slices.ContainsFunc(targets, func(c target) bool { return c.inTree == provisioner })
}

// translation is a class on its way to a CSI driver.
type translation struct {
	from, to *storagev1.StorageClass
	facts    *Facts
	target   target
	plan     Plan
}

func (t *translation) run(options ClassOptions) *refusal {
	candidates := filter(targets, func(c target) bool { return c.inTree == t.from.Provisioner })
	if len(candidates) == 0 {
		return nil
	}
	field := Field{Kind: ClassProvisioner}
	t.target = candidates[0]
	if options.Driver != "" {
		i := slices.IndexFunc(candidates, func(c target) bool { return c.driver == options.Driver })
		if i < 0 {
			return unsafe(field, fmt.Sprintf(ProvisionerKey+" names %s, which cannot replace %s; use %s or remove it",
				quote(options.Driver), t.from.Provisioner, candidates[len(candidates)-1].driver))
		}
		t.target = candidates[i]
	}
	if r := t.translateTopology(); r != nil || options.TopologyOnly {
		return r
	}
	if r := t.translateParameters(); r != nil {
		return r
	}
	t.to.Provisioner = t.target.driver

	switch {
	case t.installed(t.target.driver):
	case options.Driver == "" && t.target.driver == plugins.AWSEBSDriverName && t.installed(autoModeDriver):
		return &refusal{field, DriverMissing, fmt.Sprintf("the only EBS driver here is EKS Auto Mode's, which never serves in-tree classes; "+
			"to use it, set "+ProvisionerKey+": %s", autoModeDriver)}
	case t.inTreeMayServe():
		return &refusal{field, Advice, fmt.Sprintf("%s is not known to be installed, and before Kubernetes %s the in-tree plugin may still serve this class; "+
			"install the driver first", t.target.driver, t.target.locked)}
	case t.facts.Drivers == nil:
		t.plan.warn(Provisioner, field, Advice, fmt.Sprintf("claims will stay Pending unless the CSI driver %s is installed", t.target.driver))
	default:
		t.plan.warn(Provisioner, field, DriverMissing, fmt.Sprintf("the CSI driver %s is not installed; claims will stay Pending until it is", t.target.driver))
	}
	return nil
}

func (t *translation) installed(driver string) bool {
	_, found := t.facts.Drivers[driver]
	return found
}

func (t *translation) inTreeMayServe() bool {
	oldest := t.facts.Version
	if oldest == nil {
		oldest = oldestSupported
	}
	return oldest.LessThan(t.target.locked)
}

var oldestSupported = version.MajorMinor(1, 29)

func (t *translation) describe() {
	edit := func(field Field, from, to, reason string) {
		t.plan.Edits = append(t.plan.Edits, Edit{Rule: Provisioner, Field: field, From: from, To: to, Reason: reason})
	}
	if t.to.Provisioner != t.from.Provisioner {
		edit(Field{Kind: ClassProvisioner}, t.from.Provisioner, t.to.Provisioner, t.to.Provisioner+" replaces "+t.from.Provisioner)
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(t.from.Parameters)), maps.Keys(t.to.Parameters))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		from, had := t.from.Parameters[key]
		if to, has := t.to.Parameters[key]; had != has || from != to {
			edit(Field{Kind: ClassParameters, Name: key}, from, to, "the parameters keep their meaning in the CSI driver's terms")
		}
	}
	if !equality.Semantic.DeepEqual(t.from.AllowedTopologies, t.to.AllowedTopologies) {
		edit(Field{Kind: ClassTopologies}, "", "", "the topology uses the keys that the CSI driver reports")
	}
}
