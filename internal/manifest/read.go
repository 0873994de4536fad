// Package manifest reads Kubernetes objects from files as people save them,
// and writes them back with as little changed as possible.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
)

// maxFileSize is far above any chart's output.
const maxFileSize = 64 << 20

// Stdin is the path that stands for standard input.
const Stdin = "-"

// File is one input.
type File struct {
	Name string
	// Raw is the file as it was saved.
	Raw []byte
	// The documents' texts make up the whole file, in UTF-8.
	Documents []*Document
}

// Error is a mistake at a place in a file.
type Error struct {
	File  string
	Line  int
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause) }
func (e *Error) Unwrap() error { return e.Cause }

// Read reads files, the .yaml, .yml and .json files anywhere under folders, and standard input.
// In a folder it passes over hidden files and kustomizations, which hold no objects.
func Read(paths []string, stdin io.Reader) (files []*File, _ error) {
	for _, path := range paths {
		names, err := Expand(path)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			name, raw, err := readFile(name, stdin, maxFileSize)
			if err != nil {
				return nil, err
			}
			file, err := Parse(name, raw)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

// readFile returns the name for messages, and at most one byte more than a limit.
func readFile(name string, stdin io.Reader, limit int64) (string, []byte, error) {
	shown, reader := "<stdin>", stdin
	if name != Stdin {
		file, err := os.Open(name)
		if err != nil {
			return name, nil, err
		}
		defer file.Close()
		shown, reader = name, file
	}
	raw, err := io.ReadAll(io.LimitReader(reader, limit+1))
	if err != nil {
		return shown, nil, fmt.Errorf("%s: %w", shown, err)
	}
	return shown, raw, nil
}

// Expand returns a file's own name, or the files that Read would take from a folder.
func Expand(path string) ([]string, error) {
	if path == Stdin {
		return []string{path}, nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var names []string
	err := fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", path, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || entry.IsDir() || strings.HasPrefix(strings.ToLower(entry.Name()), "kustomization."):
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))):
			names = append(names, filepath.Join(path, name))
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s has no .yaml, .yml or .json file", path)
	}
	return names, err
}

// Parse reads one file's content.
func Parse(name string, raw []byte) (*File, error) {
	documents, err := split(name, raw, maxFileSize)
	if err != nil {
		return nil, err
	}
	aliases := new(aliasBudget(maxAliasExpansion))
	for _, document := range documents {
		if err := document.parse(aliases); err != nil {
			return nil, err
		}
	}
	return &File{Name: name, Raw: raw, Documents: documents}, nil
}

// split returns documents that have yet to be parsed.
func split(name string, raw []byte, limit int) (documents []*Document, _ error) {
	if len(raw) > limit {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB; split it", name, limit>>20)
	}
	text, err := decode(name, raw)
	if err != nil {
		return nil, err
	}
	texts, isJSON := splitJSON(text)
	if !isJSON {
		texts = splitYAML(text)
	}
	if len(texts) > maxDocuments {
		return nil, fmt.Errorf("%s: the file has more than the limit of %d documents; split it", name, maxDocuments)
	}
	line := 1
	for _, text := range texts {
		documents = append(documents, &Document{Text: text, file: name, line: line, isJSON: isJSON})
		line += strings.Count(text, "\n")
	}
	return documents, nil
}

const maxDocuments = 500_000

const byteOrderMark = "\uFEFF"

// decode returns UTF-8 with no byte-order marks, and keeps CRLF.
func decode(name string, raw []byte) (string, error) {
	// A manifest starts with ASCII, so a zero byte gives UTF-16 away even without a mark.
	if order, isUTF16 := utf16Order(raw); isUTF16 {
		var err error
		if raw, err = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(raw); err != nil {
			return "", &Error{name, 1, err}
		}
	}
	line := 0
	for text := range bytes.Lines(raw) {
		if line++; !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
			return "", &Error{name, line, errors.New("this is neither UTF-8 nor UTF-16 text; save the file as UTF-8")}
		}
	}
	// Joined files have a mark at the start of each part.
	text := strings.ReplaceAll(strings.TrimLeft(string(raw), byteOrderMark), "\n"+byteOrderMark, "\n")
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text, nil
}

func utf16Order(raw []byte) (unicode.Endianness, bool) {
	switch {
	case len(raw) < 2:
		return unicode.BigEndian, false
	case raw[0] == 0xFF && raw[1] == 0xFE || raw[0] != 0 && raw[1] == 0:
		return unicode.LittleEndian, true
	default:
		return unicode.BigEndian, raw[0] == 0xFE && raw[1] == 0xFF || raw[0] == 0 && raw[1] != 0
	}
}

// lenientJSON accepts what kubectl does.
var lenientJSON = jsontext.AllowDuplicateNames(true)

// splitJSON splits a text that is wholly JSON into its values.
func splitJSON(text string) (values []string, isJSON bool) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return nil, false
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), lenientJSON)
	for start := 0; start < len(text); {
		if decoder.SkipValue() != nil {
			return nil, false
		}
		end := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
		values, start = append(values, text[start:end]), end
	}
	return values, true
}

// splitYAML cuts before each --- and after each ..., which cannot start a line of any value.
func splitYAML(text string) []string {
	var documents []string
	var start, offset int
	cut := func() {
		if offset > start {
			documents, start = append(documents, text[start:offset]), offset
		}
	}
	var afterDirective bool
	for line := range strings.Lines(text) {
		if hasMarker(line, "---") {
			if !afterDirective {
				cut()
			}
			afterDirective = false
		}
		afterDirective = afterDirective || strings.HasPrefix(line, "%YAML ") || strings.HasPrefix(line, "%TAG ")
		if offset += len(line); hasMarker(line, "...") {
			cut()
		}
	}
	cut()
	return documents
}

func hasMarker(text, marker string) bool {
	rest, has := strings.CutPrefix(text, marker)
	return has && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n"))
}

// Join returns some files as one YAML stream.
func Join(files []*File) string {
	var out strings.Builder
	for _, file := range files {
		for i, document := range file.Documents {
			if out.Len() > 0 && (i == 0 || document.isJSON) {
				if !strings.HasSuffix(out.String(), "\n") {
					out.WriteString("\n")
				}
				if !hasMarker(document.Text, "---") {
					out.WriteString("---\n")
				}
			}
			out.WriteString(document.Text)
		}
	}
	return out.String()
}
