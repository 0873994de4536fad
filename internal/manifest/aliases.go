package manifest

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// maxAliasExpansion is how many bytes the aliases of one file may stand for.
const maxAliasExpansion = 16 << 20

type aliasBudget int

// spend measures what a document's aliases stand for, without expanding them.
func (budget *aliasBudget) spend(root *yaml.Node) (line int, err error) {
	// A small value still takes a node's worth of memory.
	const nodeSize = 16
	sizes := map[*yaml.Node]int{}
	var measure func(*yaml.Node) int
	measure = func(node *yaml.Node) int {
		if err != nil {
			return 0
		}
		if node.Kind == yaml.AliasNode {
			size, complete := sizes[node.Alias]
			if *budget -= aliasBudget(size); !complete {
				line, err = node.Line, errors.New("this alias is inside its own anchor")
			} else if *budget < 0 {
				line, err = node.Line, fmt.Errorf("the file's aliases expand to more than the limit of %d MiB", maxAliasExpansion>>20)
			}
			return size
		}
		size := nodeSize + len(node.Value)
		for _, content := range node.Content {
			size += measure(content)
		}
		if node.Anchor != "" {
			sizes[node] = size
		}
		return size
	}
	measure(root)
	return line, err
}

// withoutAliases returns a copy in which every alias and merge key is spelled out.
func withoutAliases(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		plain := withoutAliases(node.Alias)
		plain.HeadComment, plain.LineComment, plain.FootComment = node.HeadComment, node.LineComment, node.FootComment
		return plain
	}
	plain := *node
	plain.Anchor, plain.Content = "", nil
	for _, content := range node.Content {
		plain.Content = append(plain.Content, withoutAliases(content))
	}
	if node.Kind != yaml.MappingNode {
		return &plain
	}

	// As in kubectl, whichever comes later wins, and the first of a list of merges.
	pairs, positions := plain.Content, map[string]int{}
	plain.Content = nil
	set := func(pairs []*yaml.Node) {
		for i := 0; i+1 < len(pairs); i += 2 {
			if position, isSet := positions[pairs[i].Value]; isSet {
				plain.Content[position+1] = pairs[i+1]
				continue
			}
			positions[pairs[i].Value] = len(plain.Content)
			plain.Content = append(plain.Content, pairs[i], pairs[i+1])
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		switch value := pairs[i+1]; {
		case pairs[i].ShortTag() != "!!merge":
			set(pairs[i : i+2])
		case value.Kind == yaml.SequenceNode:
			for j := len(value.Content) - 1; j >= 0; j-- {
				set(value.Content[j].Content)
			}
		default:
			set(value.Content)
		}
	}
	return &plain
}
