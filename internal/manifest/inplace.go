package manifest

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"gomodules.xyz/jsonpatch/v2"
)

// editor carries a tree's changes over to its source. Printing the tree would
// keep comments, but not indentation, blank lines or line breaks in values.
type editor struct {
	changes
	source string
	// starts holds the offset of each line, and then the source's length.
	starts           []int
	compact, isASCII bool
	splices          []splice
}

type splice struct {
	from, to int
	text     string
}

func editInPlace(source string, operations []jsonpatch.Operation) (string, error) {
	root, err := parseTree(source)
	if err != nil {
		return "", err
	}
	e := &editor{source: source, starts: []int{0}, isASCII: utf8.RuneCountInString(source) == len(source)}
	unterminated := !strings.HasSuffix(source, "\n")
	if unterminated {
		e.source += "\n"
	}
	for line := range strings.Lines(e.source) {
		e.starts = append(e.starts, e.starts[len(e.starts)-1]+len(line))
	}
	e.compact, _ = hasCompactSequences(root)
	if e.changes, err = applyToTree(root, operations); err != nil {
		return "", err
	}
	errNotInPlace := errors.New("the change cannot be made in place")
	if !e.carry(root) {
		return "", errNotInPlace
	}

	var out strings.Builder
	var done int
	for _, s := range e.splices {
		if s.from < done {
			return "", errNotInPlace
		}
		out.WriteString(e.source[done:s.from])
		out.WriteString(s.text)
		done = s.to
	}
	if out.WriteString(e.source[done:]); unterminated {
		return strings.TrimSuffix(out.String(), "\n"), nil
	}
	return out.String(), nil
}

// carry adds the splices for a node. If it fails, its parent prints the node anew.
func (e *editor) carry(node *yaml.Node) bool {
	if node.Line == 0 || node.Line >= len(e.starts) {
		return false
	}
	if old, changed := e.values[node]; changed {
		return e.carryString(node, old)
	}
	before, resized := e.contents[node]
	if !resized {
		before = node.Content
	}
	block := node.Style&yaml.FlowStyle == 0
	switch {
	case resized && (!block || len(before) == 0 || len(node.Content) == 0):
		return false
	case node.Kind == yaml.MappingNode && block:
		return e.carryMapping(node, before)
	case len(node.Content) < len(before) || !slices.Equal(before, node.Content[:len(before)]):
		return false
	case slices.ContainsFunc(before, func(item *yaml.Node) bool { return !e.carry(item) }):
		return false
	case !resized:
		return true
	}
	last := before[len(before)-1]
	indent := strings.LastIndexByte(e.line(last.Line)[:min(last.Column-1, len(e.line(last.Line)))], '-')
	end := e.end(last.Line, indent, false)
	return indent >= 0 && e.print(end, end, indent, &yaml.Node{Kind: yaml.SequenceNode, Content: node.Content[len(before):]})
}

func (e *editor) carryMapping(node *yaml.Node, before []*yaml.Node) bool {
	indent := before[0].Column - 1
	rest := node.Content
	for i := 0; i < len(before); i += 2 {
		key, kept := before[i], len(e.splices)
		if key.Line >= len(e.starts) {
			return false
		}
		var value *yaml.Node
		if len(rest) > 0 && rest[0] == key {
			value, rest = rest[1], rest[2:]
			if e.carry(value) {
				continue
			}
			e.splices = e.splices[:kept]
		}
		start, end := e.starts[key.Line-1], e.end(key.Line, indent, true)
		if value == nil {
			// The first key of a list's item shares its line with the dash.
			if strings.TrimSpace(e.source[start:start+indent]) != "" {
				return false
			}
			e.splices = append(e.splices, splice{start, end, ""})
			continue
		}
		bare := *key
		bare.HeadComment, bare.FootComment = "", ""
		if !e.print(start+indent, end, indent, &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{&bare, value}}) {
			return false
		}
	}
	if len(rest) == 0 {
		return true
	}
	end := e.end(before[len(before)-2].Line, indent, true)
	return e.print(end, end, indent, &yaml.Node{Kind: yaml.MappingNode, Content: rest})
}

// carryString replaces, line by line, a value that stands in the source as it reads.
func (e *editor) carryString(node *yaml.Node, old string) bool {
	oldLines, newLines := strings.Split(old, "\n"), strings.Split(node.Value, "\n")
	if len(oldLines) != len(newLines) || old == "" || node.Value == "" {
		return false
	}
	line, column := node.Line, e.byteColumn(node)
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		line, column = line+1, 0
	}
	for i := range oldLines {
		if oldLines[i] == newLines[i] {
			continue
		}
		text := e.line(line + i)
		offset := strings.Index(text[min(column, len(text)):], oldLines[i])
		if offset < 0 || line+i >= len(e.starts) {
			return false
		}
		from := e.starts[line+i-1] + column + offset
		e.splices = append(e.splices, splice{from, from + len(oldLines[i]), newLines[i]})
	}
	return true
}

// byteColumn converts a node's column, which counts characters from 1.
func (e *editor) byteColumn(node *yaml.Node) int {
	if e.isASCII {
		return node.Column - 1
	}
	characters := 0
	for offset := range e.line(node.Line) {
		if characters++; characters == node.Column {
			return offset
		}
	}
	return 0
}

// line returns a line by its number from 1, or nothing past the end.
func (e *editor) line(number int) string {
	if number >= len(e.starts) {
		return ""
	}
	return e.source[e.starts[number-1]:e.starts[number]]
}

// end returns the offset after an entry or item that starts on a line at an indentation.
func (e *editor) end(line, indent int, isEntry bool) int {
	last := line
	for line++; line < len(e.starts); line++ {
		text := strings.TrimLeft(e.line(line), " ")
		depth := len(e.line(line)) - len(text)
		switch {
		case strings.TrimSpace(text) == "":
		case depth > indent || isEntry && depth == indent && hasMarker(text, "-"):
			last = line
		case text[0] != '#':
			return e.starts[last]
		}
	}
	return e.starts[last]
}

// print puts a node in place of some text, which starts at a line's start or after its indentation.
func (e *editor) print(from, to, indent int, node *yaml.Node) bool {
	text, err := encode(node, e.compact)
	if err != nil || indent < 0 {
		return false
	}
	margin := strings.Repeat(" ", indent)
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" && (out.Len() > 0 || from == to) {
			out.WriteString(margin)
		}
		out.WriteString(line)
	}
	e.splices = append(e.splices, splice{from, to, out.String()})
	return true
}
