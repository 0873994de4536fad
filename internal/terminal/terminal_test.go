package terminal_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/csi-tailor/csi-tailor/internal/terminal"
)

func TestCommandKeepsWordsAsText(t *testing.T) {
	words := []string{"", "two words", "it's", "$HOME", "`echo x`", "a;b", "*", "~", "#", "line\nbreak", `\`, "--flag=a/b"}
	line := terminal.Command(append([]string{"printf", "%s|"}, words...)...)
	out, err := exec.CommandContext(t.Context(), "sh", "-c", line).Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "|")+"|", string(out))
}

func TestLineSpellsOutControlCharacters(t *testing.T) {
	assert.Equal(t, `é\n\x1b[2J\u202e`, terminal.Line("é\n\x1b[2J\u202e"))
}

func TestJSONSpellsOutControlCharacters(t *testing.T) {
	out, err := terminal.JSON("é<\u009b\u202e\x7f\U000e0001")
	require.NoError(t, err)
	assert.Equal(t, `"é<\u009b\u202e\u007f\udb40\udc01"`+"\n", string(out))
}
