package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

// Report is the result. Its JSON form is promised to users.
type Report struct {
	Detected   []Detection `json:"detected"`
	Findings   []Finding   `json:"findings"`
	NotChecked []Gap       `json:"notChecked"`
}

// Detection is a set of nodes that were recognised alike.
type Detection struct {
	Distro string `json:"distro"`
	// KubeletRoot is empty where it is unknown.
	KubeletRoot string `json:"kubeletRoot"`
	Certain     bool   `json:"certain"`
	Evidence    string `json:"evidence"`
	Nodes       int    `json:"nodes"`
	Example     string `json:"exampleNode"`
}

// Gap is something that could not be read, and what was therefore not checked.
type Gap struct {
	Resource string `json:"resource"`
	Checks   string `json:"checks"`
	Reason   string `json:"reason"`
}

// Severity ranks findings.
type Severity string

// The severities. All but Advice are problems.
const (
	Critical Severity = "critical"
	Error    Severity = "error"
	Warning  Severity = "warning"
	Advice   Severity = "advice"
)

var severities = []Severity{Critical, Error, Warning, Advice}

// Finding is one thing that is wrong. docs/doctor.md lists the ids.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Object   Ref      `json:"object"`
	Cause    string   `json:"cause"`
	// Affected names the pods, claims, nodes or objects that it concerns.
	Affected []string `json:"affected,omitempty"`
	Diff     string   `json:"diff,omitempty"`
	Fix      []Step   `json:"fix"`
}

// Step is something to do, with the command for it if there is one.
type Step struct {
	Text    string `json:"text"`
	Command string `json:"command,omitempty"`
}

// Ref names an object.
type Ref struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (r Ref) String() string { return r.Kind + " " + r.path() }

func (r Ref) path() string { return strings.TrimPrefix(r.Namespace+"/"+r.Name, "/") }

// args selects the object for kubectl.
func (r Ref) args() []string {
	if r.Namespace == "" {
		return []string{strings.ToLower(r.Kind) + "/" + r.Name}
	}
	return []string{"-n", r.Namespace, strings.ToLower(r.Kind) + "/" + r.Name}
}

// HasProblems reports whether any finding is worse than advice.
func (r *Report) HasProblems() bool { return r.problems() > 0 }

func (r *Report) problems() int {
	return len(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Severity == Advice }))
}

// Text renders the report for people.
func (r *Report) Text(p terminal.Painter) string {
	var out strings.Builder
	line := func(style terminal.Style, format string, args ...any) {
		out.WriteString(p.Paint(style, terminal.Line(fmt.Sprintf(format, args...))) + "\n")
	}
	for _, d := range r.Detected {
		root := d.KubeletRoot + map[bool]string{true: ", certain", false: ", assumed"}[d.Certain]
		if d.KubeletRoot == "" {
			root = "unknown"
		}
		line("", "%s: kubelet root %s", count(d.Nodes, "node"), root)
		line("", "  %s, as on %s", d.Evidence, d.Example)
	}
	if len(r.Detected) == 0 {
		line("", "No nodes were seen.")
	}

	styles := map[Severity]terminal.Style{Critical: terminal.Red, Error: terminal.Red, Warning: terminal.Yellow, Advice: terminal.Cyan}
	for _, f := range r.Findings {
		out.WriteString("\n")
		line(styles[f.Severity], "%s %s: %s", strings.ToUpper(string(f.Severity)), f.ID, f.Object)
		line("", "  %s", f.Cause)
		const shown = 20
		for _, affected := range f.Affected[:min(len(f.Affected), shown)] {
			line("", "    %s", affected)
		}
		if len(f.Affected) > shown {
			line("", "    and %d more, which -o json lists", len(f.Affected)-shown)
		}
		for text := range strings.Lines(f.Diff) {
			line(map[byte]terminal.Style{'-': terminal.Red, '+': terminal.Green}[text[0]], "    %s", strings.TrimSuffix(text, "\n"))
		}
		for _, step := range f.Fix {
			if line("", "  > %s", step.Text); step.Command != "" {
				line(terminal.Bold, "      %s", step.Command)
			}
		}
	}

	out.WriteString("\n")
	for _, gap := range r.NotChecked {
		line(terminal.Yellow, "Not checked: %s (%s: %s)", gap.Checks, gap.Resource, gap.Reason)
	}
	switch problems := r.problems(); {
	case problems > 0:
		line(terminal.Bold, "Found %s.", count(problems, "problem"))
	case len(r.NotChecked) > 0:
		line(terminal.Bold, "No problems in what could be checked.")
	default:
		line(terminal.Green, "No problems found.")
	}
	return out.String()
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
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
