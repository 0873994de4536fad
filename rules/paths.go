package rules

import (
	"path"
	"slices"
	"strings"
)

// stayingNames are the entries of the stock directory that do not follow --root-dir.
var stayingNames = []string{"device-plugins", "pki", "config.yaml", "kubeconfig", "kubeadm-flags.env", "volumeplugins"}

func isNameByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '.' || b == '_' || b == '-'
}

// isPathByte is wider than isNameByte: it finds where a path ends in other text.
func isPathByte(b byte) bool {
	return isNameByte(b) || b == '/' || b == '~' || b == '+' || b == '@' || b > '~'
}

// below returns what follows dir in a clean path, if the path is dir or inside it.
func below(p, dir string) (rest string, inside bool) {
	if dir == "/" {
		return strings.TrimSuffix(p, "/"), strings.HasPrefix(p, "/")
	}
	rest, inside = strings.CutPrefix(p, dir)
	return rest, inside && (rest == "" || rest[0] == '/')
}

func within(p, dir string) bool {
	_, inside := below(p, dir)
	return inside
}

// followsRoot reports whether a clean path is one that --root-dir moves.
func followsRoot(p string) bool {
	rest, inside := below(p, StockRoot)
	first, _, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	return inside && !slices.Contains(stayingNames, first)
}

// FollowsRoot reports whether a text starts with a stock path that --root-dir moves.
func FollowsRoot(text string) bool {
	end := 0
	for end < len(text) && isPathByte(text[end]) {
		end++
	}
	return followsRoot(path.Clean(text[:end]))
}

// mention is one place where a string names the stock directory.
type mention struct {
	// offset is where StockRoot begins in the string.
	offset int
	// prefix is the part of the path before it, such as /host.
	prefix string
	// path is the clean path from StockRoot on.
	path string
}

// mentions finds the stock directory in a string, as a whole path prefix, and
// passes over the paths that are under the real root already.
func mentions(s, root string, vars variables) []mention {
	var found []mention
	for from := 0; ; {
		i := strings.Index(s[from:], StockRoot)
		if i < 0 {
			return found
		}
		offset := from + i
		end := offset + len(StockRoot)
		if end < len(s) && s[end] != '/' && isPathByte(s[end]) {
			from = end
			continue
		}
		for end < len(s) && isPathByte(s[end]) {
			end++
		}
		start := pathStart(s[from:offset]) + from
		from = end

		prefix := vars.expand(s[start:offset])
		if strings.HasPrefix(prefix, "/") {
			prefix = strings.TrimSuffix(path.Clean(prefix), "/")
		}
		m := mention{offset: offset, prefix: prefix, path: path.Clean(s[offset:end])}
		if !within(m.path, root) && !within(prefix+m.path, root) && !endsInRoot(prefix, root) {
			found = append(found, m)
		}
	}
}

// endsInRoot reports whether a prefix completes the stock directory to a real
// root that ends in it, as in /host/var/snap/microk8s/common/var/lib/kubelet.
func endsInRoot(prefix, root string) bool {
	head, endsInStock := strings.CutSuffix(root, StockRoot)
	return endsInStock && strings.HasSuffix(prefix, head)
}

// pathStart returns where the path that runs up to the end of s begins.
func pathStart(s string) int {
	start := len(s)
	for start > 0 {
		switch b := s[start-1]; {
		case isPathByte(b):
			start--
		case b == ')' || b == '}':
			// A variable is part of the path: $(HOST)/var/lib/kubelet.
			open := strings.LastIndexByte(s[:start], '$')
			if open < 0 {
				return start
			}
			start = open
		case b == '$':
			start--
		case b == ':' && strings.HasPrefix(s[start:], "-"):
			// A shell's default: ${DIR:-/var/lib/kubelet}.
			return start + 1
		default:
			return start
		}
	}
	return start
}

// replaceMentions puts the root in place of the stock directory, and cleans
// nothing: drivers compare these strings.
func replaceMentions(s string, chosen []mention, root string) string {
	var out strings.Builder
	var done int
	for _, m := range chosen {
		out.WriteString(s[done:m.offset])
		out.WriteString(root)
		done = m.offset + len(StockRoot)
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}
