package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/csi-tailor/csi-tailor/internal/doctor"
)

// Diagnosis is doctor's report and exit code.
type Diagnosis struct {
	doctor.Report
	ExitCode int
}

// Doctor runs csi-tailor doctor.
func (t Tools) Doctor(ctx context.Context, args ...string) (Diagnosis, error) {
	result := t.Tailor.Run(ctx, append([]string{"doctor", "-o", "json"}, args...)...)
	d := Diagnosis{ExitCode: result.ExitCode}
	if err := json.Unmarshal([]byte(result.Stdout), &d.Report); err != nil {
		return d, errors.Join(result.Err, err)
	}
	return d, nil
}

// Problems returns the ids of the findings that are worse than advice.
func (d Diagnosis) Problems() []string {
	var ids []string
	for _, f := range d.Findings {
		if f.Severity != doctor.Advice {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// Finding returns the first finding of an id, or a zero one.
func (d Diagnosis) Finding(id string) doctor.Finding {
	if i := slices.IndexFunc(d.Findings, func(f doctor.Finding) bool { return f.ID == id }); i >= 0 {
		return d.Findings[i]
	}
	return doctor.Finding{}
}

// Command returns the last command that a finding prints.
func (d Diagnosis) Command(id string) string {
	for _, step := range slices.Backward(d.Finding(id).Fix) {
		if step.Command != "" {
			return step.Command
		}
	}
	return "echo 'doctor printed no command' >&2; false"
}

// OnPath returns a command that finds kubectl and csi-tailor by name.
func (t Tools) OnPath(c Command) Command {
	dirs := []string{filepath.Dir(t.Tailor.Path), filepath.Dir(t.Kubectl.Path), os.Getenv("PATH")}
	c.Env = append(slices.Clone(t.Tailor.Env), "PATH="+strings.Join(dirs, string(os.PathListSeparator)))
	return c
}

// Paste runs a line as a user's shell would.
func (t Tools) Paste(ctx context.Context, line string) Result {
	return t.OnPath(Command{Path: "bash", Dir: filepath.Dir(t.Tailor.Path)}).Run(ctx, "-o", "pipefail", "-c", line)
}
