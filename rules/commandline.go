package rules

import (
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

var shells = []string{"sh", "ash", "bash", "dash", "ksh", "zsh"}

// markScripts flags the word that follows a shell's -c. The shell may be the
// image's entrypoint, so after -c any word with white space counts too.
func markScripts(words []text) {
	var inShell, afterC bool
	for i := range words {
		word := *words[i].value
		switch {
		case strings.HasPrefix(word, "-") && !strings.ContainsAny(word, " \n"):
			afterC = afterC || !strings.HasPrefix(word, "--") && !strings.Contains(word, "=") && strings.Contains(word, "c")
		case afterC:
			words[i].script = inShell || strings.ContainsAny(word, " \n")
			inShell, afterC = false, false
		case slices.Contains(shells, path.Base(word)):
			inShell = true
		}
	}
}

// maxExpansion bounds the growth of variables that repeat one another.
const maxExpansion = 4096

// variables holds the values that a container's manifest spells out.
type variables map[string]string

func variablesOf(c *corev1.Container) variables {
	vars := make(variables, len(c.Env))
	for _, env := range c.Env {
		if env.ValueFrom != nil {
			delete(vars, env.Name)
			continue
		}
		vars[env.Name] = vars.expand(env.Value)
	}
	return vars
}

// expand resolves $(NAME) as the kubelet does, and leaves unknown names.
func (vars variables) expand(s string) string {
	if !strings.Contains(s, "$(") {
		return s
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		s = after
		if rest, escaped := strings.CutPrefix(s, "$"); escaped {
			s = rest
		} else if strings.HasPrefix(s, "(") {
			name, rest, closed := strings.Cut(s[1:], ")")
			if !closed {
				return out.String() + "$" + s
			}
			s = rest
			if value, known := vars[name]; known && out.Len()+len(value) <= maxExpansion {
				out.WriteString(value)
			} else {
				out.WriteString("$(" + name + ")")
			}
			continue
		}
		out.WriteByte('$')
	}
}

// flagValue finds a flag on a container's command line, with one dash or two,
// joined to its value or not, even inside a script. The last one wins.
func flagValue(c *corev1.Container, name string) (value string, found bool) {
	line := slices.Concat(c.Command, c.Args)
	if !slices.ContainsFunc(line, func(word string) bool { return strings.Contains(word, name) }) {
		return "", false
	}
	var words []string
	for _, word := range line {
		words = append(words, strings.Fields(word)...)
	}
	for i, word := range words {
		key, joined, isJoined := strings.Cut(strings.Trim(word, `"'`), "=")
		switch {
		case key != "-"+name && key != "--"+name:
		case isJoined:
			value, found = joined, true
		case i+1 < len(words):
			value, found = words[i+1], true
		}
	}
	return variablesOf(c).expand(strings.Trim(value, `"';`)), found
}
