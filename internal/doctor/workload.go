package doctor

import (
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// workload is part of a CSI driver, or has opted in.
type workload struct {
	*tailor.Object
	ref      Ref
	selector *metav1.LabelSelector
	// short is set where it has fewer pods than it wants.
	short bool
	// onDelete is set where pods are replaced only when someone deletes them.
	onDelete  bool
	pods      []driverPod
	revisions []*appsv1.ControllerRevision
}

// rulesWith returns the value that an object's rules annotation needs for some rules to run, if it leaves any out.
func rulesWith(object *tailor.Object, needed ...rules.Rule) (value string, leftOut bool) {
	value, _ = object.Setting(rules.RulesKey)
	chosen, err := tailor.ParseRules(value)
	var names []string
	for _, rule := range rules.Known() {
		if slices.Contains(chosen, rule) || slices.Contains(needed, rule) {
			names = append(names, string(rule))
		}
	}
	return strings.Join(names, ","), err == nil && len(names) > len(chosen)
}

// optedIn returns the decision that the command of optIn would bring about.
func (e *examination) optedIn(w *workload, needed ...rules.Rule) tailor.Decision {
	sent := *w.Object
	sent.Meta = w.Meta.DeepCopy()
	metav1.SetMetaDataAnnotation(sent.Meta, rules.ModeKey, string(tailor.Enforce))
	metav1.SetMetaDataAnnotation(sent.Meta, rules.ReplanKey, w.Meta.Annotations[rules.ReplanKey]+"+")
	if value, leftOut := rulesWith(w.Object, needed...); leftOut {
		sent.Meta.Annotations[rules.RulesKey] = value
	}
	decision, err := tailor.Decide(tailor.Request{Object: &sent, Stored: w.Object, Facts: e.facts})
	if err != nil {
		decision = tailor.Decision{Object: w.Object}
		decision.Plan.Notices = []rules.Notice{{Cause: tailor.BadRecord, Reason: err.Error()}}
	}
	return decision
}

func (e *examination) enforced(w *workload) bool {
	mode, set := w.Mode()
	return mode == tailor.Enforce || !set && cluster.CoveredByNamespace(&w.Template.Spec) && e.namespaces[w.ref.Namespace][rules.ModeKey] == string(tailor.Enforce)
}

// optIn returns the steps that make the webhook plan for a workload.
func (e *examination) optIn(w *workload, needed ...rules.Rule) []Step {
	var steps []Step
	switch {
	case e.installation == nil && e.saw("mutatingwebhookconfigurations"):
		steps = append(steps, Step{Text: "Install the csi-tailor chart."})
	case e.installation.Flag("mode") == string(tailor.Audit) && !w.HasRecord():
		steps = append(steps, Step{Text: "Upgrade the csi-tailor release with mode=enforce: it only audits now."})
	}
	if given := e.Overrides; given != (cluster.Overrides{}) && given != e.installation.Overrides() {
		steps = append(steps, Step{Text: fmt.Sprintf("The webhook does not know your flags. Give its release the values distro=%q and kubeletRoot=%q.", given.Distro, given.KubeletRoot)})
	}
	var writes []string
	if value, leftOut := rulesWith(w.Object, needed...); leftOut {
		steps = append(steps, Step{Text: "Its annotation " + rules.RulesKey + " leaves out a rule that it needs. Find out why first."})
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
	return append(steps, Step{"Tailor it, which restarts its pods:", e.annotate(w, writes...)})
}

func (e *examination) annotate(w *workload, writes ...string) string {
	args := []string{"annotate", "--overwrite"}
	if w.Meta.Labels["kustomize.toolkit.fluxcd.io/name"] != "" || slices.ContainsFunc(w.Meta.ManagedFields, func(m metav1.ManagedFieldsEntry) bool { return m.Manager == "kustomize-controller" }) {
		// Flux removes what any manager called kubectl has set.
		args = append(args, "--field-manager=flux-client-side-apply")
	}
	return e.kubectl(slices.Concat(args, w.ref.args(), writes)...)
}

func (e *examination) checkWorkload(w *workload) {
	decision := e.optedIn(w, rules.KubeletRoot)
	for _, notice := range decision.Plan.Notices {
		f := Finding{ID: string(notice.Cause), Severity: Error, Object: w.ref, Cause: sentence(notice.Reason), Fix: []Step{{Text: "Correct the annotation in the manifest, and apply it again."}}}
		switch notice.Cause {
		case tailor.IgnoredKey:
			f.Severity = Warning
			e.add(f)
		case tailor.BadRecord, tailor.BadSetting:
			e.add(f)
			return
		}
	}
	if len(e.facts.Nodes)+len(e.facts.StandIns) > 0 && !e.servedByLink(w) {
		e.checkRoot(w, decision)
		e.checkSockets(w, decision)
	}
	e.checkPlacement(w)
	e.checkHeldBack(w)
}

func (e *examination) checkHeldBack(w *workload) {
	refusal := e.failedCreate[w.ref]
	const enforceLevel = "pod-security.kubernetes.io/enforce"
	level := e.namespaces[w.ref.Namespace][enforceLevel]
	usesHostPath := slices.ContainsFunc(w.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.HostPath != nil })
	switch {
	case !w.short || level == "privileged" && !strings.Contains(refusal, "quota"):
	case strings.Contains(refusal, "violates PodSecurity") || usesHostPath && len(w.pods) == 0 && level != "" && level != "privileged":
		e.add(Finding{
			ID: "pod-security", Severity: Error, Object: w.ref, Cause: "Its namespace's Pod Security level forbids its pods, which need hostPaths or privilege.",
			Fix: []Step{{"Allow privileged pods there, or move it to a namespace of its own:", e.kubectl("label", "--overwrite", "namespace", w.ref.Namespace, enforceLevel+"=privileged")}},
		})
	case strings.Contains(refusal, "insufficient quota to match these scopes"):
		quota := `{"apiVersion":"v1","kind":"ResourceQuota","metadata":{"name":"critical-pods"},"spec":{"scopeSelector":{"matchExpressions":` +
			`[{"scopeName":"PriorityClass","operator":"In","values":["system-node-critical","system-cluster-critical"]}]},"hard":{"pods":"100000"}}}`
		e.add(Finding{
			ID: "priority-quota", Severity: Error, Object: w.ref, Cause: "This cluster admits the priority class " + w.Template.Spec.PriorityClassName + " only where a ResourceQuota covers it.",
			Fix: []Step{{"Add one:", "echo '" + quota + "' | " + e.kubectl("create", "-n", w.ref.Namespace, "-f", "-")}},
		})
	}

	f := Finding{ID: "mount-not-shared", Severity: Error, Object: w.ref, Fix: []Step{{"On each of these nodes, now and at every boot, before the container runtime starts:", "mount --make-rshared /"}}}
	for _, pod := range w.pods {
		if pod.notShared != "" {
			f.Cause, f.Affected = "Its mounts cannot reach the node: "+pod.notShared, append(f.Affected, "Node "+pod.node)
		}
	}
	if f.Cause != "" {
		e.add(f)
	}
}
