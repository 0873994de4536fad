package manifest

import (
	"bytes"
	"encoding/json"
	"strings"

	k8syaml "sigs.k8s.io/yaml"
)

// Copy returns a document that can follow this one, with a copy of one of its objects. A List's item loses its comments.
func (d *Document) Copy(object *Object) (*Document, error) {
	text, err := d.textOf(object)
	if err != nil {
		return nil, err
	}
	if !d.isJSON && !hasMarker(text, "---") {
		text = "---\n" + text
	}
	if !strings.HasSuffix(d.Text, "\n") {
		d.Text += "\n"
	}
	copied := &Document{Text: strings.TrimSuffix(text, "\n") + "\n", file: d.file, line: d.line, isJSON: d.isJSON}
	if err := copied.parse(new(aliasBudget(maxAliasExpansion))); err != nil {
		return nil, err
	}
	copied.Objects[0].Line = object.Line
	return copied, nil
}

func (d *Document) textOf(object *Object) (string, error) {
	switch {
	case object.pointer == "" && !strings.Contains(d.Text, "\n---"):
		return d.Text, nil
	case d.isJSON:
		var out bytes.Buffer
		err := json.Indent(&out, object.JSON, "", "  ")
		return out.String(), err
	}
	text, err := k8syaml.JSONToYAML(object.JSON)
	return string(text), err
}
