package webhook

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/record"
	"k8s.io/utils/ptr"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// maxEventLength is what the events.k8s.io API allows.
const maxEventLength = 1024

// emit records what is news about an object.
func (r *review) emit(events record.EventRecorder) {
	// An object with generateName has no name yet.
	if events == nil || ptr.Deref(r.request.DryRun, false) || r.err != nil || r.request.Name == "" {
		return
	}
	object := &corev1.ObjectReference{
		APIVersion: schema.GroupVersionKind(r.request.Kind).GroupVersion().String(), Kind: r.request.Kind.Kind,
		Namespace: r.request.Namespace, Name: r.request.Name, UID: r.uid,
	}
	emit := func(eventType, reason string, lines []string) {
		if len(lines) > 0 {
			events.Event(object, eventType, reason, clip(printable(strings.Join(lines, "; ")), maxEventLength))
		}
	}
	notices := r.decision.Plan.Notices
	switch outcome := r.decision.Outcome; {
	case outcome == tailor.Denied:
		emit(corev1.EventTypeWarning, "Denied", noticeLines(notices[len(notices)-1:]))
		return
	case outcome == tailor.Stale:
		emit(corev1.EventTypeWarning, "StaleDecision", noticeLines(slices.DeleteFunc(slices.Clone(notices), func(n rules.Notice) bool { return n.Cause != tailor.StaleRecord })))
	case outcome == tailor.Restored:
		emit(corev1.EventTypeNormal, "Restored", r.changes())
	case r.patch == nil:
		// This may be our own answer, come round again.
	case r.mode == tailor.Audit:
		emit(corev1.EventTypeNormal, "WouldTailor", r.changes())
	default:
		emit(corev1.EventTypeNormal, "Tailored", r.changes())
	}
	emit(corev1.EventTypeWarning, "Refused", noticeLines(r.refusals()))
}
