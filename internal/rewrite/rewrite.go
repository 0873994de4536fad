// Package rewrite runs the webhook's rules on files.
package rewrite

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gomodules.xyz/jsonpatch/v2"

	"github.com/csi-tailor/csi-tailor/internal/manifest"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

// Result is some files, edited.
type Result struct {
	files []*manifest.File
	// before holds each file's text as it was read.
	before   map[*manifest.File]string
	outcomes []outcome
}

// outcome is the decision on one object.
type outcome struct {
	file   *manifest.File
	object *manifest.Object
	plan   rules.Plan
	patch  []jsonpatch.Operation
}

func (o outcome) place() string {
	return fmt.Sprintf("%s:%d: %s", o.file.Name, o.object.Line, o.object)
}

// Run tailors, in place, every supported object that is not disabled.
func Run(files []*manifest.File, facts *rules.Facts, only []rules.Rule) (*Result, error) {
	result := &Result{files: files, before: map[*manifest.File]string{}}
	for _, file := range files {
		result.before[file] = textOf(file)
		for _, document := range file.Documents {
			patches := map[*manifest.Object][]jsonpatch.Operation{}
			for _, object := range document.Objects {
				if !tailor.Supports(object.GroupVersionKind()) {
					result.outcomes = append(result.outcomes, outcome{file: file, object: object, plan: lookAlike(object)})
					continue
				}
				if err := document.CheckRendered(); err != nil && !isDisabled(object) {
					return nil, err
				}
				decision, err := decide(object, facts, only)
				if err != nil {
					return nil, &manifest.Error{File: file.Name, Line: object.Line, Cause: fmt.Errorf("%s: %w", object, err)}
				}
				patches[object] = decision.Patch
				result.outcomes = append(result.outcomes, outcome{file, object, decision.Plan, decision.Patch})
			}
			if err := document.Patch(patches); err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}

// lookAlike warns of an object that its author may expect to be tailored.
func lookAlike(object *manifest.Object) (plan rules.Plan) {
	for _, kind := range tailor.Kinds() {
		if strings.EqualFold(kind.Kind, object.Kind) {
			plan.Notices = []rules.Notice{{Cause: rules.Advice, Reason: fmt.Sprintf("left alone: the rules are for %s %s", kind.GroupVersion(), kind.Kind)}}
		}
	}
	return plan
}

// isDisabled is the way round for an object whose values only look like Helm's templates.
func isDisabled(from *manifest.Object) bool {
	object, err := tailor.Decode(from.Kind, from.JSON)
	if err != nil {
		return false
	}
	mode, _ := object.Mode()
	return mode == tailor.Disabled
}

func decide(from *manifest.Object, facts *rules.Facts, only []rules.Rule) (tailor.Decision, error) {
	object, err := tailor.Decode(from.Kind, from.JSON)
	if errors.Is(err, tailor.ErrTooLarge) {
		return tailor.Decision{Plan: rules.Plan{Notices: []rules.Notice{{Cause: rules.Unsafe, Refused: true, Reason: err.Error()}}}}, nil
	}
	if err != nil {
		return tailor.Decision{}, err
	}
	if mode, _ := object.Mode(); mode == tailor.Disabled {
		return tailor.Decision{}, nil
	}
	if object.HasRecord() {
		// An export that is tailored for this very cluster needs nothing, not even the loss of its record.
		if same, err := tailor.Decide(tailor.Request{Object: object, Facts: facts}); err == nil && same.Outcome == tailor.Tailored && len(same.Patch) == 0 {
			return tailor.Decision{}, nil
		}
	}
	decision, err := tailor.Decide(tailor.Request{Object: object, Facts: facts, Rules: only, OmitRecord: true})
	if err == nil && decision.Outcome == tailor.Denied {
		err = errors.New(decision.Plan.Notices[len(decision.Plan.Notices)-1].String())
	}
	return decision, err
}

func textOf(file *manifest.File) string {
	var text []byte
	for _, document := range file.Documents {
		text = append(text, document.Text...)
	}
	return string(text)
}

// Notices returns the warnings and refusals, a line each.
func (r *Result) Notices() []string {
	if len(r.outcomes) == 0 {
		return []string{"the input has no objects"}
	}
	var lines []string
	for _, o := range r.outcomes {
		for _, notice := range o.plan.Notices {
			lines = append(lines, terminal.Line(o.place()+": "+notice.String()))
		}
	}
	return lines
}

// Changed returns a line for each object that changed.
func (r *Result) Changed() []string {
	var lines []string
	for _, o := range r.outcomes {
		if len(o.patch) > 0 {
			lines = append(lines, terminal.Line(o.place()))
		}
	}
	return lines
}

// Refused reports whether a rule left any object alone that it should have changed.
func (r *Result) Refused() bool {
	return slices.ContainsFunc(r.outcomes, func(o outcome) bool {
		return slices.ContainsFunc(o.plan.Notices, func(n rules.Notice) bool { return n.Refused })
	})
}
