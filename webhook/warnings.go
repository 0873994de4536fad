package webhook

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

// The API server may cut a warning at 256 characters and drops what passes 4,096 in all.
const (
	maxWarningLength = 256
	maxWarnings      = 12
	// maxMessageLength fits into two warnings, wherever its words end.
	maxMessageLength    = 420
	maxAnnotationLength = 4096
)

// warnings puts refusals first, since the list may be cut.
func (r *review) warnings(changes []string) []string {
	others := slices.DeleteFunc(slices.Clone(r.decision.Plan.Notices), func(n rules.Notice) bool { return n.Refused })
	messages := slices.Concat(noticeLines(r.refusals()), changes, noticeLines(others))
	if r.err != nil {
		messages = []string{"not reviewed: " + r.err.Error()}
	}
	if len(messages) > 0 && r.auditHint != "" {
		messages = append(messages, r.auditHint)
	}
	prefix := "csi-tailor: "
	if r.mode == tailor.Audit {
		prefix = "csi-tailor (audit): "
	}

	var warnings []string
	for _, message := range slices.Concat(r.remarks, messages) {
		warnings = append(warnings, split(prefix, message)...)
	}
	if extra := len(warnings) - maxWarnings + 1; extra > 1 {
		warnings = append(warnings[:maxWarnings-1], fmt.Sprintf("%s%d more warnings are in csi-tailor's log, and in 'csi-tailor status KIND/NAME'", prefix, extra))
	}
	return warnings
}

// split breaks a long message between words, so that the remedy at its end survives.
func split(prefix, message string) []string {
	const more = "..."
	room := maxWarningLength - len(prefix) - 2*len(more)
	// The API server discards a warning that holds a control character.
	message = clip(printable(message), maxMessageLength)
	if len(prefix)+len(message) <= maxWarningLength {
		return []string{prefix + message}
	}
	cut := strings.LastIndexByte(message[:room], ' ')
	if cut < len(message)-room {
		return []string{prefix + clip(message, room)}
	}
	return []string{prefix + message[:cut] + more, prefix + more + message[cut+1:]}
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// clip shortens text to a number of bytes by leaving out its middle.
func clip(text string, limit int) string {
	const gap = " ... "
	if len(text) <= limit {
		return text
	}
	half := (limit - len(gap)) / 2
	return strings.ToValidUTF8(text[:half]+gap+text[len(text)-half:], "")
}
