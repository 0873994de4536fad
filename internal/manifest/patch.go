package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	applypatch "github.com/evanphx/json-patch/v5"
	"gomodules.xyz/jsonpatch/v2"
	k8syaml "sigs.k8s.io/yaml"
)

// Patch applies a JSON Patch to each of some of the document's objects. It
// edits the text in place where it can, and otherwise prints the document
// anew. Either result is read back and compared with the patched JSON.
func (d *Document) Patch(patches map[*Object][]jsonpatch.Operation) error {
	var all []jsonpatch.Operation
	for _, object := range d.Objects {
		if len(patches[object]) == 0 {
			continue
		}
		var err error
		if object.JSON, err = applyToJSON(object.JSON, patches[object]); err != nil {
			return &Error{d.file, object.Line, err}
		}
		for _, operation := range patches[object] {
			operation.Path = object.pointer + operation.Path
			all = append(all, operation)
		}
	}
	if len(all) == 0 {
		return nil
	}
	want, err := applyToJSON(d.json, all)
	if err != nil {
		return d.fail(1, err)
	}

	source := strings.ReplaceAll(d.Text, "\r\n", "\n")
	attempts := []func() (string, error){
		func() (string, error) { return editInPlace(source, all) },
		func() (string, error) { return reprint(source, all) },
	}
	if d.isJSON {
		attempts[1] = func() (string, error) { return reprintJSON(source, all) }
	}
	for _, attempt := range attempts {
		if text, err := attempt(); err == nil && d.means(text, want) {
			if source != d.Text {
				text = strings.ReplaceAll(text, "\n", "\r\n")
			}
			d.Text, d.json = text, want
			return nil
		}
	}
	return d.fail(1, errors.New("this document cannot be edited without changing its meaning; use -o json"))
}

func (d *Document) means(text string, want []byte) bool {
	got := []byte(text)
	if !d.isJSON {
		_, err := parseDocument(text)
		if err == nil {
			got, err = k8syaml.YAMLToJSON(got)
		}
		if err != nil {
			return false
		}
	}
	differences, err := jsonpatch.CreatePatch(got, want)
	return err == nil && len(differences) == 0
}

func applyToJSON(data []byte, operations []jsonpatch.Operation) ([]byte, error) {
	encoded, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	patch, err := applypatch.DecodePatch(encoded)
	if err != nil {
		return nil, err
	}
	options := applypatch.NewApplyOptions()
	options.EnsurePathExistsOnAdd, options.EscapeHTML = true, false
	if data, err = patch.ApplyWithOptions(data, options); err != nil {
		return nil, fmt.Errorf("applying the patch: %w", err)
	}
	return data, nil
}

// reprintJSON relies on the patch library's keeping the order of keys.
func reprintJSON(source string, operations []jsonpatch.Operation) (string, error) {
	patched, err := applyToJSON([]byte(source), operations)
	if err != nil {
		return "", err
	}
	body := strings.TrimSpace(source)
	if _, rest, isIndented := strings.Cut(body, "\n"); isIndented {
		var out bytes.Buffer
		err = json.Indent(&out, patched, "", rest[:len(rest)-len(strings.TrimLeft(rest, " \t"))])
		patched = out.Bytes()
	}
	return strings.Replace(source, body, string(patched), 1), err
}
