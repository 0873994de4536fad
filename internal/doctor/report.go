package doctor

import (
	"slices"
	"strings"
)

// Report is the result. Its JSON form is promised to users.
type Report struct {
	Detected   []Detection `json:"detected"`
	Findings   []Finding   `json:"findings"`
	NotChecked []Gap       `json:"notChecked"`
	Summary    Summary     `json:"summary"`
	// Chains are there for a look at one pod or claim.
	Chains []Chain `json:"chains,omitempty"`
}

// Summary says what was looked at, and what is still open.
type Summary struct {
	Drivers int `json:"drivers"`
	Claims  int `json:"claims"`
	Pods    int `json:"pods"`
	// Starting counts the claims and pods that wait, but have not for long.
	Starting   int      `json:"starting"`
	RollingOut []string `json:"rollingOut,omitempty"`
	// ConfirmRoot is the command to run where a driver depends on a root that is only assumed.
	ConfirmRoot string `json:"confirmRoot,omitempty"`
}

// Chain is what one volume needs in order to reach a pod.
type Chain struct {
	Pod    string `json:"pod,omitempty"`
	Volume string `json:"volume,omitempty"`
	Links  []Link `json:"links"`
}

// Link is one step of a chain. Finding is the id of what has broken it, if anything.
type Link struct {
	Link    string `json:"link"`
	State   string `json:"state"`
	Finding string `json:"finding,omitempty"`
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

// Finding is one thing that is wrong. The catalogue has the ids.
type Finding struct {
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Object   Ref      `json:"object"`
	Cause    string   `json:"cause"`
	// Affected names the pods, claims, nodes or objects that it concerns.
	Affected []string `json:"affected,omitempty"`
	Diff     string   `json:"diff,omitempty"`
	Fix      []Step   `json:"fix"`

	// group, if set, makes one of all findings with this id and group. Otherwise the object and the cause do.
	group string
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
