package importer

import (
	"go/doc/comment"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
)

const commentWidth = 76

// sanitize replaces the characters that Go refuses in source, and those that could make code look
// different from what it is.
func sanitize(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == '\ufeff') {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func oneLine(text string) string { return strings.Join(strings.Fields(sanitize(text)), " ") }

// isWord reports whether text can be one argument of a directive.
func isWord(text string) bool {
	return text != "" && oneLine(text) == text && !strings.Contains(text, " ")
}

var plusBuild = regexp.MustCompile(`^\s*\+build`)

// prose wraps text into comment lines, and escapes any line that a tool would read as a directive.
func prose(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimSpace(sanitize(text))) {
		line = strings.TrimSpace(line)
		for len(line) > commentWidth {
			cut := strings.LastIndexByte(line[:commentWidth+1], ' ')
			if cut <= 0 {
				cut = strings.IndexByte(line, ' ')
			}
			if cut <= 0 {
				break
			}
			lines, line = append(lines, strings.TrimSpace(line[:cut])), strings.TrimSpace(line[cut:])
		}
		lines = append(lines, line)
	}
	for i, line := range lines {
		if !annotations.IsProse("// "+line) || plusBuild.MatchString(line) {
			lines[i] = "> " + line
		}
	}
	return lines
}

// documented is the kind of declaration that a doc comment belongs to.
type documented int

const (
	aType documented = iota
	aMethod
	aField
)

// docFor returns a doc comment from which the generator would read exactly the description, starting
// with the name if possible. If no comment gives it exactly, docFor returns the closest and false.
func docFor(name, description string, of documented) (lines []string, exact bool) {
	description = strings.TrimSpace(description)
	first, size := utf8.DecodeRuneInString(description)
	rest := string(unicode.ToLower(first)) + description[size:]
	texts := []string{name + " " + rest, name + " is " + rest, description}
	if of == aField {
		texts = texts[2:] // a field's comment need not repeat its name
	}
	for _, text := range texts {
		lines = prose(text)
		read := lines
		if of == aType {
			read = formatted(lines)
		}
		if annotations.Describe(read, name) == description {
			return lines, true
		}
	}
	return lines, false
}

// formatted returns the doc comment of a top-level declaration as gofmt leaves it.
func formatted(lines []string) []string {
	text := new(comment.Printer).Comment(new(comment.Parser).Parse(strings.Join(lines, "\n")))
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

// paragraphs joins the parts of a comment that are not empty.
func paragraphs(parts ...[]string) (lines []string) {
	for _, part := range parts {
		if len(lines) > 0 && len(part) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, part...)
	}
	return lines
}

// comments writes a doc comment and its directives, to go directly above a declaration.
func comments(doc []string, directives ...string) *jen.Statement {
	doc = slices.Clip(doc)
	if len(doc) > 0 && len(directives) > 0 {
		doc = append(doc, "")
	}
	code := jen.Null()
	for _, line := range doc {
		code.Comment(strings.TrimSpace("// " + line)).Line()
	}
	for _, directive := range directives {
		code.Comment(strings.TrimSpace("//mcp:" + directive)).Line()
	}
	return code
}
