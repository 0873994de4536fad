package manifest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"gomodules.xyz/jsonpatch/v2"
	k8syaml "sigs.k8s.io/yaml"
)

// changes is what a patch did to a YAML tree. Nodes that it added have no line.
type changes struct {
	// values holds the earlier value of each replaced string.
	values map[*yaml.Node]string
	// contents holds the earlier content of each mapping or sequence that gained or lost some.
	contents map[*yaml.Node][]*yaml.Node
}

// position returns where a node's content holds a key's value or an item, or -1.
func position(node *yaml.Node, step string) int {
	if node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return i
		}
		return -1
	}
	// Of repeated keys, kubectl takes the last.
	for i := len(node.Content) - 2; i >= 0; i -= 2 {
		if node.Content[i].Value == step {
			return i + 1
		}
	}
	return -1
}

// child follows one step of a JSON pointer, and any alias. It returns nil if there is no such child.
func child(node *yaml.Node, step string) *yaml.Node {
	if node == nil {
		return nil
	}
	i := position(node, step)
	if i < 0 {
		return nil
	}
	if found := node.Content[i]; found.Kind != yaml.AliasNode {
		return found
	}
	return node.Content[i].Alias
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

func applyToTree(root *yaml.Node, operations []jsonpatch.Operation) (changes, error) {
	c := changes{values: map[*yaml.Node]string{}, contents: map[*yaml.Node][]*yaml.Node{}}
	for _, operation := range operations {
		steps := strings.Split(operation.Path, "/")[1:]
		parent := root
		for _, step := range steps[:len(steps)-1] {
			parent = child(parent, unescapePointer.Replace(step))
		}
		if parent == nil || parent.Kind == yaml.ScalarNode {
			return c, fmt.Errorf("%s is not in the document", operation.Path)
		}
		if err := c.apply(parent, unescapePointer.Replace(steps[len(steps)-1]), operation); err != nil {
			return c, err
		}
	}
	return c, nil
}

func (c changes) apply(parent *yaml.Node, step string, operation jsonpatch.Operation) error {
	old := child(parent, step)
	if text, isText := operation.Value.(string); isText && operation.Operation == "replace" && old != nil && old.ShortTag() == "!!str" {
		if _, changed := c.values[old]; !changed {
			c.values[old] = old.Value
		}
		old.Value = text
		return nil
	}
	if _, changed := c.contents[parent]; !changed {
		c.contents[parent] = slices.Clone(parent.Content)
	}
	value, err := newNode(operation.Value)
	i, isMapping := position(parent, step), parent.Kind == yaml.MappingNode
	switch {
	case err != nil:
		return err
	case i < 0 && operation.Operation != "add":
		return fmt.Errorf("%s is not in the document", operation.Path)
	case operation.Operation == "remove" && isMapping:
		for ; i >= 0; i = position(parent, step) {
			parent.Content = slices.Delete(parent.Content, i-1, i+1)
		}
	case operation.Operation == "remove":
		parent.Content = slices.Delete(parent.Content, i, i+1)
	case i >= 0 && (isMapping || operation.Operation == "replace"):
		value.LineComment = parent.Content[i].LineComment
		parent.Content[i] = value
	case isMapping:
		key, err := newNode(step)
		parent.Content = append(parent.Content, key, value)
		return err
	case i >= 0:
		parent.Content = slices.Insert(parent.Content, i, value)
	default:
		parent.Content = append(parent.Content, value)
	}
	if len(c.contents[parent]) == 0 {
		// [] is how an empty list must be written, not a wish for flow style.
		parent.Style = 0
	}
	return nil
}

// newNode goes through kubectl's YAML library, which knows what kubectl needs quoted.
func newNode[T any](value T) (*yaml.Node, error) {
	data, err := json.Marshal(value)
	if err == nil {
		data, err = k8syaml.JSONToYAML(data)
	}
	if err != nil {
		return nil, err
	}
	node, err := parseTree(string(data))
	var forget func(*yaml.Node)
	forget = func(node *yaml.Node) {
		node.Line = 0
		for _, content := range node.Content {
			forget(content)
		}
	}
	if err == nil {
		forget(node)
	}
	return node, err
}

func encode(node *yaml.Node, compactSequences bool) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if compactSequences {
		encoder.CompactSeqIndent()
	}
	if err := encoder.Encode(node); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}

// hasCompactSequences reports whether the first block sequence has its dashes in line with its key.
func hasCompactSequences(node *yaml.Node) (compact, found bool) {
	for i, content := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && content.Kind == yaml.SequenceNode && content.Style&yaml.FlowStyle == 0 {
			return content.Column == node.Content[i-1].Column, true
		}
		if compact, found = hasCompactSequences(content); found {
			return compact, true
		}
	}
	return false, false
}

// reprint spells out aliases, for an edit that applies to only one use of an anchor.
func reprint(source string, operations []jsonpatch.Operation) (string, error) {
	document, err := parseDocument(source)
	if err != nil {
		return "", err
	}
	compact, _ := hasCompactSequences(document)
	document = withoutAliases(document)
	if _, err := applyToTree(document.Content[0], operations); err != nil {
		return "", err
	}
	text, err := encode(document, compact)
	if hasMarker(source, "---") || strings.Contains(source, "\n---") {
		text = "---\n" + text
	}
	if strings.HasPrefix(source[strings.LastIndex(strings.TrimRight(source, "\n"), "\n")+1:], "...") {
		text += "...\n"
	}
	return text, err
}
