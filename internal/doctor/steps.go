package doctor

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

func (e *examination) kubectl(args ...string) string {
	return terminal.Command(slices.Concat([]string{"kubectl"}, e.ConnectionFlags, args)...)
}

// kubectlOn runs a verb on an object.
func (e *examination) kubectlOn(verb string, object Ref, args ...string) string {
	return e.kubectl(slices.Concat(strings.Fields(verb), object.args(), args)...)
}

func (e *examination) tailor(args ...string) string {
	return terminal.Command(slices.Concat(e.Program, args, e.ConnectionFlags)...)
}

// probe is the command that asks the kubelets for their roots.
func (e *examination) probe(args ...string) string {
	return e.tailor(append([]string{"probe"}, args...)...)
}

// onNode is tailor for a command that runs a pod, and so needs an image.
func (e *examination) onNode(args ...string) string {
	if e.installation == nil {
		args = append(args, "--image=IMAGE")
	}
	return e.tailor(args...)
}

// rulesWith returns the value that an object's rules annotation needs for some rules to run, if they do not already.
func (e *examination) rulesWith(object *tailor.Object, needed ...rules.Rule) (value string, leftOut bool) {
	value, set := object.Setting(rules.RulesKey)
	if !set {
		value = tailor.DefaultRules
	}
	chosen, err := tailor.ParseRules(value)
	names := strings.Split(strings.Join(strings.Fields(value), ""), ",")
	if slices.Contains(names, tailor.DefaultRules) {
		chosen = append(chosen, e.installation.ExtraRules()...)
	}
	for _, rule := range needed {
		if err == nil && !slices.Contains(chosen, rule) {
			names, leftOut = append(names, string(rule)), true
		}
	}
	return strings.Join(names, ","), leftOut
}

// optedIn returns the decision that the command of optIn would bring about.
func (e *examination) optedIn(w *workload, needed ...rules.Rule) tailor.Decision {
	sent := *w.Object
	sent.Meta = w.Meta.DeepCopy()
	metav1.SetMetaDataAnnotation(sent.Meta, rules.ModeKey, string(tailor.Enforce))
	metav1.SetMetaDataAnnotation(sent.Meta, rules.ReplanKey, w.Meta.Annotations[rules.ReplanKey]+"+")
	if value, leftOut := e.rulesWith(w.Object, needed...); leftOut {
		sent.Meta.Annotations[rules.RulesKey] = value
	}
	decision, err := tailor.Decide(tailor.Request{Object: &sent, Stored: w.Object, Facts: e.facts, ExtraRules: e.installation.ExtraRules()})
	if err != nil {
		decision = tailor.Decision{Object: w.Object}
		decision.Plan.Notices = []rules.Notice{{Cause: tailor.BadRecord, Reason: err.Error()}}
	}
	return decision
}

// optIn returns the steps that make the webhook plan for a workload.
func (e *examination) optIn(w *workload, needed ...rules.Rule) (steps []Step) {
	switch {
	case e.installation == nil && e.saw("mutatingwebhookconfigurations"):
		steps = append(steps, Step{Text: "Install the csi-tailor chart."})
	case e.installation.Flag("mode") == string(tailor.Audit) && !w.HasRecord():
		steps = append(steps, Step{Text: "Upgrade the csi-tailor release with mode=enforce: it only audits now."})
	}
	if !e.installation.Covers(w.ref.Namespace) {
		steps = append(steps, Step{Text: "The webhook is not asked about " + w.ref.Namespace + ". Add it to the chart's webhook.namespaces; csi-tailor's own namespace cannot be."})
	}
	if given := e.Overrides; given != (cluster.Overrides{}) && given != e.installation.Overrides() {
		steps = append(steps, Step{Text: fmt.Sprintf("The webhook does not know your flags. Give its release the values distro=%q and kubeletRoot=%q.", given.Distro, given.KubeletRoot)})
	}
	var writes []string
	if value, leftOut := e.rulesWith(w.Object, needed...); leftOut {
		if _, set := w.Setting(rules.RulesKey); set {
			steps = append(steps, Step{Text: "Its annotation " + rules.RulesKey + " leaves out a rule that it needs. Find out why first."})
		}
		writes = append(writes, rules.RulesKey+"="+value)
	}
	mode, _ := w.Mode()
	if mode == tailor.Disabled {
		steps = append(steps, Step{Text: "Somebody set its mode to disabled. Find out why first."})
	}
	if mode != tailor.Enforce {
		writes = append(writes, rules.ModeKey+"="+string(tailor.Enforce))
	}
	if mode == tailor.Enforce || w.HasRecord() {
		writes = append(writes, rules.ReplanKey+"="+w.Meta.ResourceVersion)
	}
	return append(steps, e.annotate(w, "Tailor it, which restarts its pods:", writes...)...)
}

func (e *examination) annotate(w *workload, text string, writes ...string) (steps []Step) {
	if tool := gitOpsTool(w.Meta); tool != "" {
		var entries []string
		for _, write := range writes {
			key, value, _ := strings.Cut(write, "=")
			entries = append(entries, fmt.Sprintf("%s: %q", key, value))
		}
		steps = []Step{{Text: tool + " applies it, and may remove what kubectl sets. In Git, give it these annotations: " + strings.Join(entries, ", ")}}
	}
	verb := "annotate --overwrite"
	if isFluxKustomization(w.Meta) {
		// Flux removes what any manager called kubectl has set.
		verb += " --field-manager=flux-client-side-apply"
	}
	return append(steps, Step{text, e.kubectlOn(verb, w.ref, writes...)})
}

// sentence makes a rule's reason stand alone.
func sentence(reason string) string {
	return strings.ToUpper(reason[:1]) + reason[1:] + "."
}

func causeOf(notice rules.Notice) string {
	if notice.Field == (rules.Field{}) || notice.Field.Kind == rules.ClassProvisioner {
		return sentence(notice.Reason)
	}
	return "In " + notice.Field.String() + ": " + notice.Reason + "."
}
