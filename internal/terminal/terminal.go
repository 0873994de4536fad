// Package terminal writes for people: in colour where wanted, and with no way
// for a cluster's or a file's text to act as a control sequence or a command.
package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"
)

// Style is a colour or weight.
type Style string

// The styles.
const (
	Bold   Style = "1"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Painter styles text, or leaves it plain.
type Painter bool

// PainterFor paints only on a terminal, and never under NO_COLOR.
func PainterFor(w io.Writer) Painter {
	return Painter(Is(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// Is reports whether a stream is a terminal.
func Is(stream any) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Paint styles some text.
func (p Painter) Paint(style Style, text string) string {
	if !p || style == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Diff styles a unified diff.
func (p Painter) Diff(diff string) string {
	if !p {
		return diff
	}
	styles := map[byte]Style{'+': Green, '-': Red, '@': Cyan, '#': Bold}
	var out strings.Builder
	for line := range strings.Lines(diff) {
		out.WriteString(p.Paint(styles[line[0]], Line(strings.TrimRight(line, "\r\n"))) + "\n")
	}
	return out.String()
}

// Line spells out control characters, line breaks among them.
func Line(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) || r == '\t' {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Table aligns rows in columns.
func Table(rows [][]string) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		// A strings.Builder cannot fail.
		_, _ = io.WriteString(table, Line(strings.TrimRight(strings.Join(row, "\t"), "\t"))+"\n")
	}
	_ = table.Flush()
	return out.String()
}

// JSON indents a value, and leaves <, > and & as they are.
func JSON[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return escapeJSON(out.Bytes()), err
}

// escapeJSON spells out what an encoder passes raw, but a terminal would act on, such as U+009B and U+202E.
func escapeJSON(data []byte) []byte {
	escaped := make([]byte, 0, len(data))
	for _, r := range string(data) {
		if r < unicode.MaxASCII || unicode.IsPrint(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// JSONLines passes on whole JSON values, such as a log's lines, escaped as JSON does.
type JSONLines struct{ To io.Writer }

func (w JSONLines) Write(line []byte) (int, error) {
	_, err := w.To.Write(escapeJSON(line))
	return len(line), err
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+=:,./-]+$`)

// Command joins words into a line for a POSIX shell.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
