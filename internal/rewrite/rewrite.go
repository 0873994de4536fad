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

// Options configures Run.
type Options struct {
	Facts *rules.Facts
	// Rules and ExtraRules are those of a tailor.Request.
	Rules, ExtraRules []rules.Rule
	SplitByRoot       bool
	// Namespace and ConnectionFlags go into printed commands.
	Namespace       string
	ConnectionFlags []string
}

// Result is some files, edited.
type Result struct {
	Options
	files []*manifest.File
	// before holds each file's text as it was read.
	before   map[*manifest.File]string
	outcomes []outcome
	// steps say how to change over to split DaemonSets.
	steps []string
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
func Run(files []*manifest.File, options Options) (*Result, error) {
	result := &Result{Options: options, files: files, before: map[*manifest.File]string{}}
	for _, file := range files {
		result.before[file] = textOf(file)
		var documents []*manifest.Document
		for _, document := range file.Documents {
			outcomes, err := result.tailor(file, document)
			if err != nil {
				return nil, err
			}
			documents = append(documents, document)
			for _, o := range outcomes {
				if !options.SplitByRoot || o.object.Kind != "DaemonSet" || !slices.ContainsFunc(o.plan.Notices, refusedForRoots) {
					result.outcomes = append(result.outcomes, o)
					continue
				}
				copies, parts, err := result.split(document, o)
				if err != nil {
					return nil, o.fail(err)
				}
				documents, result.outcomes = append(documents, copies...), append(result.outcomes, parts...)
			}
		}
		file.Documents = documents
	}
	return result, nil
}

func (o outcome) fail(cause error) error {
	return &manifest.Error{File: o.file.Name, Line: o.object.Line, Cause: fmt.Errorf("%s: %w", o.object, cause)}
}

func (r *Result) tailor(file *manifest.File, document *manifest.Document) (outcomes []outcome, err error) {
	patches := map[*manifest.Object][]jsonpatch.Operation{}
	for _, object := range document.Objects {
		o := outcome{file: file, object: object}
		if !tailor.Supports(object.GroupVersionKind()) {
			o.plan = lookAlike(object)
			outcomes = append(outcomes, o)
			continue
		}
		if err := document.CheckRendered(); err != nil && !isDisabled(object) {
			return nil, err
		}
		decision, err := decide(object, r.Options)
		if err != nil {
			return nil, o.fail(err)
		}
		patches[object], outcomes = decision.Patch, append(outcomes, outcome{file, object, decision.Plan, decision.Patch})
	}
	return outcomes, document.Patch(patches)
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

func decide(from *manifest.Object, o Options) (tailor.Decision, error) {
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
		if same, err := tailor.Decide(tailor.Request{Object: object, Facts: o.Facts, ExtraRules: slices.Concat(o.Rules, o.ExtraRules)}); err == nil && same.Outcome == tailor.Tailored && len(same.Patch) == 0 {
			return tailor.Decision{}, nil
		}
	}
	decision, err := tailor.Decide(tailor.Request{Object: object, Facts: o.Facts, Rules: o.Rules, ExtraRules: o.ExtraRules, OmitRecord: true})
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

// Steps returns what the user must do besides applying the result, a line each.
func (r *Result) Steps() (lines []string) {
	for _, step := range r.steps {
		lines = append(lines, terminal.Line(step))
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
