package reference_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/csi-tailor/csi-tailor/internal/fixture"
	"github.com/csi-tailor/csi-tailor/internal/reference"
)

func TestDocsAreCurrent(t *testing.T) {
	page, err := os.ReadFile(fixture.Path("docs", "reference.md"))
	require.NoError(t, err)
	require.Equal(t, reference.Markdown(), string(page), "run: make generate")
}
