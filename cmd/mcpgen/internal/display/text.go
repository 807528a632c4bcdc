// Package display prints tools, results and findings. Its input may come from an untrusted server or
// source file, so it escapes everything that could control a terminal.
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

// Text escapes the control characters in s, other than tabs and line breaks.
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

// Line is like [Text], but escapes line breaks too.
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

// Path returns an absolute path relative to the working directory.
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
