package doctor

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
)

// Redacting a real driver's flags and variables must change nothing that a check says of it.
func TestSavedDriversGiveTheSameReport(t *testing.T) {
	for _, dir := range fixture.Corpus(t) {
		objects := fixture.Documents(t, "testdata/cluster.yaml")[0].JSON
		for _, node := range fixture.Cluster("microk8s") {
			node.APIVersion, node.Kind = "v1", "Node"
			objects = fmt.Appendf(objects, "\n%s", fixture.JSON(node))
		}
		for _, document := range fixture.Documents(t, filepath.Join(dir, "input.yaml")) {
			objects = fmt.Appendf(objects, "\n%s", document.JSON)
		}
		var saved []byte
		live := examineText(t, objects, Options{Save: func(list []byte) error { saved = list; return nil }})
		assert.Equal(t, live.Text(false), examineText(t, saved, Options{}).Text(false), dir)
	}
}
