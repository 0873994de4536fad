package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVisitGivesWhatParseDoes(t *testing.T) {
	padding := strings.Repeat("x", largeList)
	items := "- kind: Node\n  apiVersion: v1\n  metadata: &meta\n    name: a\n  note: |\n    - no item\n    " + padding + "\n\n# a comment\n-\n  kind: Node\n  apiVersion: v1\n  metadata: {name: b}\n"
	const object = `{"metadata":{"name":"a","items":[1]},"note":%q}`
	for name, text := range map[string]string{
		"as kubectl writes it": "apiVersion: v1\nitems:\n" + items + "kind: List\nmetadata: {}\n",
		"indented, with CRLF":  strings.ReplaceAll("kind: List\napiVersion: v1\nitems: # all\n  "+strings.ReplaceAll(items, "\n", "\n  "), "\n", "\r\n"),
		"items first":          "items:\n" + items + "kind: List\napiVersion: v1\n---\n{kind: Node, apiVersion: v1}",
		"an anchor":            "kind: List\napiVersion: v1\nitems:\n" + items + "- {kind: Pod, apiVersion: v1, metadata: *meta}\n",
		"flow style":           "kind: NodeList\napiVersion: v1\nitems: [\n  " + fmt.Sprintf(object, padding) + "]\n",
		"no list":              "kind: Shelf\napiVersion: v1\nitems:\n" + items,
		"typed JSON":           fmt.Sprintf("{\"items\": [\n"+object+",\n "+object+" ], \"kind\":\"NodeList\",\"apiVersion\":\"v1\"}", padding, ""),
		"another appended":     "apiVersion: v1\nitems:\n" + items + "kind: List\napiVersion: v1\nitems: []\nkind: List\n",
		"a mistake":            "kind: List\napiVersion: v1\nitems:\n" + items + "- metadata: {name: c}\n",
	} {
		describe := func(o *Object) string {
			return fmt.Sprintln(o, o.APIVersion, len(o.JSON), strings.ReplaceAll(string(o.JSON), padding, ""))
		}
		var got, want string
		err := Visit(Stdin, strings.NewReader(text), func(o *Object) error { got += describe(o); return nil })
		file, wantErr := Parse("<stdin>", []byte(text))
		if wantErr != nil {
			assert.EqualError(t, err, wantErr.Error(), name)
			continue
		}
		require.NoError(t, err, name)
		for _, document := range file.Documents {
			for _, o := range document.Objects {
				want += describe(o)
			}
		}
		assert.Equal(t, want, got, name)
	}
}
