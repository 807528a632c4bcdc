// Package display prints tools, results and findings. All that it prints may
// come from a stranger's server or source, so none of it can steer a terminal.
package display

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// Text returns s with its control characters spelt out. Tabs and line breaks stay.
func Text(s string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, `\u%04x`, r) // as in JSON, so that JSON keeps its meaning
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Line is like [Text], but spells out line breaks too.
func Line(s string) string { return strings.ReplaceAll(Text(s), "\n", `\n`) }

// JSON prints v as indented JSON.
func JSON(w io.Writer, v any) error {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	if err := enc.Encode(v); err != nil {
		return err
	}
	_, err := io.WriteString(w, Text(b.String()))
	return err
}

// Path returns an absolute path as seen from the working folder.
func Path(path string) string {
	dir, _ := os.Getwd()
	return relative(dir, path)
}

func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil && filepath.IsAbs(path) {
		return rel
	}
	return path
}

// indented writes each line of text after prefix.
func indented(b *strings.Builder, prefix, text string) {
	for line := range strings.Lines(Text(text)) {
		b.WriteString(strings.TrimRight(prefix+line, " \n") + "\n")
	}
}
