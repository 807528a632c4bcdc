package docs

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// page builds Markdown. Its methods take Markdown, so pass a user's words through text or code first.
type page struct{ strings.Builder }

func (p *page) paragraph(markdown string) {
	if markdown != "" {
		p.WriteString(markdown + "\n\n")
	}
}

func (p *page) table(head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	p.WriteString("| " + strings.Join(head, " | ") + " |\n" + strings.Repeat("|---", len(head)) + "|\n")
	for _, row := range rows {
		p.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	p.WriteString("\n")
}

var (
	// An underscore between letters is not emphasis, and names are full of them.
	markup      = regexp.MustCompile("[\\pL\\pN](?:_[\\pL\\pN]+)+|[\\\\`*_\\[\\]<>&|~#$\\pC]")
	blockMarker = regexp.MustCompile(`^([0-9]*)([-+=.)])`)
)

// text escapes s so that it renders literally and fits on one line, in a table or outside one.
func text(s string) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	for i, line := range lines {
		lines[i] = escape(strings.TrimSpace(line))
	}
	if m := blockMarker.FindStringSubmatch(lines[0]); m != nil {
		lines[0] = m[1] + `\` + lines[0][len(m[1]):]
	}
	return strings.Join(lines, "<br>")
}

func escape(s string) string {
	return markup.ReplaceAllStringFunc(s, func(match string) string {
		switch r := []rune(match); {
		case len(r) > 1:
			return match
		case r[0] == '|' || r[0] == '\t':
			return fmt.Sprintf("&#%d;", r[0]) // renderers differ on \| after a backslash
		case isHidden(r[0]):
			return fmt.Sprintf(`\\u%04x`, r[0])
		case r[0] > unicode.MaxASCII:
			return match // a joiner, which some scripts need
		}
		return `\` + match
	})
}

func isHidden(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// prose is like text, but keeps paragraphs apart.
func prose(s string) string {
	paragraphs := strings.Split(s, "\n\n")
	for i, paragraph := range paragraphs {
		paragraphs[i] = text(paragraph)
	}
	return strings.Join(paragraphs, "\n\n")
}

// code returns s as inline code.
func code(s string) string {
	if s == "" || strings.ContainsAny(s, "`|") || strings.ContainsFunc(s, isHidden) {
		return "<code>" + escape(s) + "</code>"
	}
	return "`" + s + "`"
}

func codes(words []string) string {
	list := make([]string, len(words))
	for i, word := range words {
		list[i] = code(word)
	}
	return strings.Join(list, ", ")
}
