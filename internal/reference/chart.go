package reference

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/csi-tailor/csi-tailor/internal/cluster"
	"github.com/csi-tailor/csi-tailor/internal/terminal"
	"github.com/csi-tailor/csi-tailor/rules"
)

// schema is a JSON Schema, by keyword.
type schema map[string]json.RawMessage

// Chart returns the schema and the README for a values.yaml.
func Chart(values []byte) (schemaJSON []byte, readme string, err error) {
	distros := []string{""}
	for _, distro := range cluster.Distros() {
		distros = append(distros, distro.Name)
	}
	extra := slices.DeleteFunc(rules.Known(), func(rule rules.Rule) bool { return slices.Contains(rules.All(), rule) })
	text := os.Expand(string(values), func(name string) string {
		return cmp.Or(map[string]string{"DISTROS": string(raw(distros)), "EXTRA_RULES": string(raw(extra))}[name], "$"+name)
	})
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, "", err
	}
	table := valuesTable{{"Value", "Default", "Meaning"}}
	// Helm gives a subchart its parent's global values.
	root, err := table.mapping("", document.Content[0], schema{"global": raw(map[string]string{"type": "object"})})
	if err != nil {
		return nil, "", err
	}
	root["$schema"] = raw("http://json-schema.org/draft-07/schema#")
	schemaJSON, err = terminal.JSON(root)
	return schemaJSON, chartIntroduction + markdownTable(table), err
}

const chartIntroduction = "# The csi-tailor chart\n\n" +
	"It installs the webhook that fits CSI drivers to the cluster. Nothing changes until a driver opts in.\n" +
	"[Install](../../docs/install.md) has the commands. `make generate` writes this page from `values.yaml`.\n\n"

type valuesTable [][]string

func (t *valuesTable) mapping(prefix string, node *yaml.Node, properties schema) (schema, error) {
	for pair := range slices.Chunk(node.Content, 2) {
		property, err := t.value(prefix+pair[0].Value, pair[0].HeadComment, pair[1])
		if err != nil {
			return nil, err
		}
		properties[pair[0].Value] = raw(property)
	}
	return schema{"type": raw("object"), "additionalProperties": raw(false), "properties": raw(properties)}, nil
}

// value gives a row to each value with a description. A mapping with none only groups others.
func (t *valuesTable) value(path, comment string, node *yaml.Node) (s schema, err error) {
	var description, stated []string
	for line := range strings.Lines(comment) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "#"))
		if keywords, isSchema := strings.CutPrefix(line, "@schema"); isSchema {
			stated = append(stated, keywords)
		} else {
			description = append(description, line)
		}
	}
	switch {
	case len(description) > 0:
		types := map[string]string{"!!map": "object", "!!seq": "array", "!!str": "string", "!!int": "integer", "!!bool": "boolean"}
		s = schema{"type": raw(types[node.ShortTag()]), "description": raw(strings.Join(description, " "))}
		written, errWritten := yaml.Marshal(node)
		value, errValue := k8syaml.YAMLToJSON(written)
		*t, err = append(*t, []string{"`" + path + "`", "`" + string(value) + "`", strings.Join(description, " ")}), errors.Join(errWritten, errValue)
	case node.Kind == yaml.MappingNode && len(node.Content) > 0:
		if s, err = t.mapping(path+".", node, schema{}); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("%s has no comment to describe it", path)
	}
	if len(stated) > 0 && err == nil {
		err = k8syaml.Unmarshal([]byte(strings.Join(stated, " ")), &s)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// raw is for plain data, which cannot fail.
func raw[T any](value T) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}
