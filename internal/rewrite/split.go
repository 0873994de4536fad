package rewrite

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	k8sjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/csi-tailor/csi-tailor/internal/manifest"
	"github.com/csi-tailor/csi-tailor/internal/podspec"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

func refusedForRoots(n rules.Notice) bool { return n.Cause == rules.RootsDiffer }

// split turns a DaemonSet whose nodes' roots differ into the first of its parts, and returns documents for the others.
func (r *Result) split(document *manifest.Document, whole outcome) (copies []*manifest.Document, outcomes []outcome, err error) {
	var ds appsv1.DaemonSet
	if err := k8sjson.Unmarshal(whole.object.JSON, &ds); err != nil {
		return nil, nil, err
	}
	parts, refusal := partition(&ds.Spec.Template.Spec, r.Facts), &whole.plan.Notices[slices.IndexFunc(whole.plan.Notices, refusedForRoots)]
	if name := ds.Spec.Template.Spec.NodeSelector[rules.RootNameKey]; name != "" || len(parts) < 2 {
		if name != "" {
			refusal.Reason = "it is split already; give the label " + rules.RootNameKey + "=" + name + " to the nodes of its root, and to no others"
		}
		return nil, []outcome{whole}, nil
	}
	if ds.Spec.Selector == nil || ds.Name == "" {
		return nil, nil, errors.New("it needs a name and a selector to be split")
	}
	for _, p := range parts {
		// A copy that kept another root's paths would break its nodes.
		decision, err := p.decide(whole.object)
		if err != nil {
			return nil, nil, err
		}
		if i := slices.IndexFunc(decision.Plan.Notices, func(n rules.Notice) bool { return n.Refused }); i >= 0 {
			*refusal = decision.Plan.Notices[i]
			refusal.Reason = "it is not split, since it cannot be fitted to " + p.root + ": " + refusal.Reason
			return nil, []outcome{whole}, nil
		}
	}
	for range parts[1:] {
		copied, err := document.Copy(whole.object)
		if err != nil {
			return nil, nil, err
		}
		copies = append(copies, copied)
	}
	// The other rules have run, with all the nodes in view.
	whole.plan.Notices = slices.DeleteFunc(whole.plan.Notices, refusedForRoots)
	for i, p := range parts {
		o := whole
		if i > 0 {
			document, o = copies[i-1], outcome{file: whole.file, object: copies[i-1].Objects[0]}
		}
		if err := p.narrow(document, &o, &ds); err != nil {
			return nil, nil, err
		}
		outcomes = append(outcomes, o)
	}
	r.steps = append(r.steps, r.changeOver(&ds, parts)...)
	return copies, outcomes, nil
}

func (p part) decide(object *manifest.Object) (tailor.Decision, error) {
	return decide(object, Options{Facts: &rules.Facts{Nodes: p.nodes}, Rules: []rules.Rule{rules.KubeletRoot}})
}

// narrow makes an object the DaemonSet of one part, and tailors it for that part's root.
func (p part) narrow(document *manifest.Document, o *outcome, whole *appsv1.DaemonSet) error {
	ds := whole.DeepCopy()
	ds.Name += "-" + p.name
	metav1.AddLabelToSelector(ds.Spec.Selector, rules.RootNameKey, p.name)
	metav1.SetMetaDataLabel(&ds.Spec.Template.ObjectMeta, rules.RootNameKey, p.name)
	field := require(&ds.Spec.Template.Spec, p.requirement)
	before, errBefore := json.Marshal(whole)
	after, errAfter := json.Marshal(ds)
	patch, err := jsonpatch.CreatePatch(before, after)
	if err := errors.Join(errBefore, errAfter, err); err != nil {
		return err
	}
	slices.SortStableFunc(patch, func(a, b jsonpatch.Operation) int { return strings.Compare(a.Path, b.Path) })
	if err := document.Patch(map[*manifest.Object][]jsonpatch.Operation{o.object: patch}); err != nil {
		return err
	}
	decision, err := p.decide(o.object)
	if err != nil {
		return err
	}
	o.object.Name, o.patch = ds.Name, slices.Concat(o.patch, patch, decision.Patch)
	o.plan.Edits = slices.Concat(o.plan.Edits, []rules.Edit{{Rule: rules.KubeletRoot, Field: field, Reason: "it runs only on the nodes whose root is " + p.root}}, decision.Plan.Edits)
	o.plan.Notices = slices.Concat(o.plan.Notices, decision.Plan.Notices)
	return document.Patch(map[*manifest.Object][]jsonpatch.Operation{o.object: decision.Patch})
}

func require(pod *corev1.PodSpec, requirement corev1.NodeSelectorRequirement) rules.Field {
	if requirement.Operator == corev1.NodeSelectorOpIn && len(requirement.Values) == 1 {
		pod.NodeSelector = labels.Merge(pod.NodeSelector, labels.Set{requirement.Key: requirement.Values[0]})
		return rules.Field{Kind: rules.NodeSelector, Name: requirement.Key}
	}
	terms := podspec.RequiredTerms(pod)
	for i, term := range terms {
		// An empty term matches no node, and must not start to.
		if len(term.MatchExpressions)+len(term.MatchFields) > 0 {
			terms[i].MatchExpressions = append(terms[i].MatchExpressions, requirement)
		}
	}
	if len(terms) == 0 {
		terms = []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{requirement}}}
	}
	podspec.SetRequiredTerms(pod, terms)
	return rules.Field{Kind: rules.NodeAffinity}
}

// changeOver says how to get from one DaemonSet to its parts.
func (r *Result) changeOver(ds *appsv1.DaemonSet, parts []part) []string {
	kubectl := func(args ...string) string {
		return "    " + terminal.Command(slices.Concat([]string{"kubectl"}, r.ConnectionFlags, args)...)
	}
	key := parts[0].requirement.Key
	lines := []string{"DaemonSet/" + ds.Name + " is split by the node label " + key + ":"}
	newNode := "  A new node gets no plugin until it has one of those values, so label it before it takes pods with volumes."
	var labelling []string
	for _, p := range parts {
		lines = append(lines, fmt.Sprintf("    %s-%s for %s, on %d of the nodes: %s %s", ds.Name, p.name, p.root, len(p.nodes), p.requirement.Operator, strings.Join(p.requirement.Values, ", ")))
		for nodes := range slices.Chunk(p.unlabelled, 50) {
			labelling = append(labelling, kubectl(slices.Concat([]string{"label", "--overwrite", "nodes"}, nodes, []string{key + "=" + p.name})...))
		}
		if p.requirement.Operator == corev1.NodeSelectorOpNotIn {
			newNode = fmt.Sprintf("  A new node with no such label gets %s-%s, which is right only if its root is %s.", ds.Name, p.name, p.root)
		}
	}
	if len(labelling) > 0 {
		lines = slices.Concat(lines, []string{"  First label the nodes:"}, labelling)
	}
	if key != rules.RootNameKey {
		lines = append(lines, "  That label must go on matching the root. If it may not, give any node the label "+rules.RootNameKey+"=unset and run this again, to split by that.")
	}
	remove := []string{"delete", "daemonset/" + ds.Name, "--cascade=foreground"}
	remove = append(remove, "-n", cmp.Or(ds.Namespace, r.Namespace, "NAMESPACE"))
	return append(lines, "  To change over, rescue any data that 'csi-tailor doctor' finds at risk, and take the old DaemonSet out of any chart or GitOps source.",
		"  Then delete it, so that no node runs two plugins. Mounts that it serves through FUSE break:",
		kubectl(remove...), "  Apply the output straight after. Until then no volume is mounted or unmounted.", newNode)
}
