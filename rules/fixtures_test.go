package rules_test

import (
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/tailor"
	"github.com/csi-tailor/csi-tailor/rules"
)

var update = flag.Bool("update", false, "rewrite each fixture's after.yaml")

// A fixture is a folder testdata/RULE/CASE. Comments in before.yaml name its
// cluster and installed drivers; those in after.yaml are the notices.
func TestFixtures(t *testing.T) {
	all, err := filepath.Glob("testdata/*/*")
	require.NoError(t, err)
	var found int
	for _, rule := range rules.Known() {
		dirs, err := filepath.Glob(filepath.Join("testdata", string(rule), "*"))
		require.NoError(t, err)
		require.NotEmpty(t, dirs, "%s has no fixtures", rule)
		found += len(dirs)
		for _, dir := range dirs {
			t.Run(strings.TrimPrefix(dir, "testdata/"), func(t *testing.T) { checkFixture(t, dir) })
		}
	}
	assert.Len(t, all, found, "some fixtures belong to no rule")
}

func checkFixture(t *testing.T, dir string) {
	before, err := os.ReadFile(filepath.Join(dir, "before.yaml"))
	require.NoError(t, err)
	header := func(name string) string {
		if match := regexp.MustCompile(`(?m)^# ` + name + `: (.*)$`).FindSubmatch(before); match != nil {
			return string(match[1])
		}
		return ""
	}
	facts := fixture.Facts(header("cluster"), strings.Fields(header("drivers"))...)
	document := fixture.Parse(t, before)[0]
	only := append(rules.All(), rules.Rule(filepath.Base(filepath.Dir(dir))))
	result, decision := run(t, document.Kind, document.JSON, facts, only)

	var after strings.Builder
	for _, notice := range decision.Plan.Notices {
		after.WriteString("# " + notice.String() + "\n")
	}
	var text []byte
	if len(decision.Patch) > 0 {
		text, err = yaml.JSONToYAML(result)
		require.NoError(t, err)
	}
	after.WriteString(cmp.Or(string(text), "# unchanged\n"))

	path := filepath.Join(dir, "after.yaml")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(after.String()), 0o600))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err, "write it with: go test ./rules -update")
	assert.Equal(t, string(want), after.String(), "if this is right, run: go test ./rules -update")

	_, second := run(t, document.Kind, result, facts, only)
	assert.Empty(t, second.Patch, "a second pass")
}

// run returns an object's JSON after its patch.
func run(t *testing.T, kind string, data []byte, facts *rules.Facts, only []rules.Rule) ([]byte, tailor.Decision) {
	t.Helper()
	object, err := tailor.Decode(kind, data)
	require.NoError(t, err)
	decision, err := tailor.Decide(tailor.Request{Object: object, Facts: facts, Rules: only, OmitRecord: true})
	require.NoError(t, err)
	untouched, err := tailor.Decode(kind, data)
	require.NoError(t, err)
	require.Equal(t, untouched, object, "the rules changed their input")
	if len(decision.Patch) == 0 {
		return data, decision
	}
	patch, err := jsonpatch.DecodePatch(fixture.JSON(decision.Patch))
	require.NoError(t, err)
	result, err := patch.Apply(data)
	require.NoError(t, err)
	return result, decision
}
