package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// review is one admission request and what became of it.
type review struct {
	request admission.Request
	// uid is the object's, which a new one lacks.
	uid types.UID
	// mode is Enforce or Audit.
	mode     tailor.Mode
	decision tailor.Decision
	// patch is the decision's, as JSON.
	patch    json.RawMessage
	response admissionv1.AdmissionResponse
	err      error
	// stack is that of a panic. It goes to the log, never to the sender.
	stack string
	// remarks concern the opt-in, and auditHint goes with an audit that found something.
	remarks   []string
	auditHint string
}

const (
	outcomeError   = "error"
	outcomeRefused = "refused"
)

func (r *review) outcome() string {
	switch {
	case r.err != nil:
		return outcomeError
	case r.decision.Outcome == tailor.Unchanged && len(r.refusals()) > 0:
		return outcomeRefused
	}
	return string(r.decision.Outcome)
}

func (r *review) refusals() []rules.Notice {
	return slices.DeleteFunc(slices.Clone(r.decision.Plan.Notices), func(n rules.Notice) bool { return !n.Refused })
}

func (r *review) respond() admission.Response {
	response := admission.Allowed("")
	notices := r.decision.Plan.Notices
	switch {
	case r.mode == tailor.Audit:
	case errors.Is(r.err, errNotReady):
		return admission.Errored(http.StatusServiceUnavailable, r.err)
	case r.err != nil:
		return admission.Errored(http.StatusBadRequest, r.err)
	case r.decision.Outcome == tailor.Denied:
		return admission.Denied(notices[len(notices)-1].String())
	case r.patch != nil:
		response.Patch, response.PatchType = r.patch, new(admissionv1.PatchTypeJSONPatch)
	}

	changes := r.changes()
	response.Warnings = r.warnings(changes)
	response.AuditAnnotations = map[string]string{"mode": string(r.mode), "outcome": r.outcome()}
	for key, lines := range map[string][]string{"changes": changes, "notices": noticeLines(notices)} {
		if len(lines) > 0 {
			response.AuditAnnotations[key] = clip(strings.Join(lines, " | "), maxAnnotationLength)
		}
	}
	return response
}

// marshalPatch passes over the library's own method, whose output would be scanned a second time.
func marshalPatch(patch []jsonpatch.Operation) ([]byte, error) {
	type plain jsonpatch.Operation
	operations := make([]plain, len(patch))
	for i, operation := range patch {
		operations[i] = plain(operation)
	}
	return json.Marshal(operations)
}

// changes sums up the edits, a line for each reason.
func (r *review) changes() []string {
	verb := "changed"
	if r.mode == tailor.Audit {
		verb = "would change"
	}
	var firsts []rules.Edit
	counts := map[string]int{}
	for _, edit := range r.decision.Plan.Edits {
		if counts[edit.Reason]++; counts[edit.Reason] == 1 {
			firsts = append(firsts, edit)
		}
	}
	var lines []string
	for _, edit := range firsts {
		fields := edit.Field.String()
		if others := counts[edit.Reason] - 1; others > 0 {
			fields += fmt.Sprintf(" and %d more", others)
		}
		lines = append(lines, fmt.Sprintf("%s %s %s: %s", edit.Rule, verb, fields, edit.Reason))
	}
	if r.decision.Outcome == tailor.Restored {
		lines = append(lines, "no longer tailored: the author's version is stored, with no record")
	}
	return lines
}

func noticeLines(notices []rules.Notice) []string {
	lines := make([]string, len(notices))
	for i, notice := range notices {
		lines[i] = notice.String()
	}
	return lines
}

var logger = log.Log.WithName("admission")

// log writes one line a request. Of the object it holds only what we change.
func (r *review) log() {
	values := []any{
		"object", klog.KRef(r.request.Namespace, r.request.Name), "namespace", r.request.Namespace, "name", r.request.Name,
		"resource", r.request.Resource, "user", r.request.UserInfo.Username, "requestID", r.request.UID,
		"kind", r.request.Kind.Kind, "operation", r.request.Operation, "dryRun", ptr.Deref(r.request.DryRun, false),
		"mode", r.mode, "outcome", r.outcome(),
	}
	if r.stack != "" {
		values = append(values, "stack", r.stack)
	}
	if r.err != nil {
		logger.Error(r.err, "review failed", values...)
		return
	}
	var fields []string
	for _, edit := range r.decision.Plan.Edits {
		fields = append(fields, edit.Field.String())
	}
	for key, lines := range map[string][]string{"changes": r.changes(), "fields": fields, "notices": append(noticeLines(r.decision.Plan.Notices), r.remarks...)} {
		if len(lines) > 0 {
			values = append(values, key, lines)
		}
	}
	if r.mode == tailor.Audit && r.patch != nil {
		values = append(values, "patch", r.patch)
	}
	logger.Info("reviewed", values...)
}
