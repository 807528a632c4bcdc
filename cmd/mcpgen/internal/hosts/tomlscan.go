package hosts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// statement is a table's header, or a key with its value.
type statement struct {
	path  []string
	table []string // the path of the table that it opens, or whose header or braces it is under

	start, value, end int // offsets in the text; a header has no value
	isHeader          bool
	isInline          bool // it is inside an inline table
}

// token is a string, a punctuation mark or a word.
type token struct {
	text  string
	start int
}

var tomlToken = regexp.MustCompile(strings.Join([]string{
	`#.*`,
	`"""(?s:[^\\]|\\.)*?"{3,5}`, `'''(?s:.)*?'{3,5}`,
	`"(?:[^"\\\n]|\\.)*"`, `'[^'\n]*'`,
	`[=,\[\]{}]`,
	`[^\s"'#=,\[\]{}]+(?: [0-9][^\s#,\]}]*)?`, // a space may stand between a date and its time
}, "|"))

// maxTOMLDepth limits the brackets around a value and the dots in a key. The library takes quadratic time in each.
const maxTOMLDepth = 32

// tokenizeTOML returns the tokens of any text, without its comments.
func tokenizeTOML(text string) (tokens []token, err error) {
	brackets, dots := 0, 0
	for _, span := range tomlToken.FindAllStringIndex(text, -1) {
		t := token{text[span[0]:span[1]], span[0]}
		switch t.text[0] {
		case '#':
			continue
		case '"', '\'':
		case '[', '{':
			brackets, dots = brackets+1, 0
		case ']', '}':
			brackets, dots = brackets-1, 0
		case '=', ',':
			dots = 0
		default:
			dots += strings.Count(t.text, ".")
		}
		if max(brackets, dots) > maxTOMLDepth {
			return nil, fmt.Errorf("line %d: it is nested more than %d deep", lineAt(text, t.start), maxTOMLDepth)
		}
		tokens = append(tokens, t)
	}
	return tokens, nil
}

// scanTOML returns the statements of a valid document, in order, except those inside arrays.
func scanTOML(text string, tokens []token) []statement {
	s := tomlScanner{text: text, tokens: tokens}
	var table []string
	for len(s.tokens) > 0 {
		if s.tokens[0].text != "[" {
			s.assignment(table, false)
			continue
		}
		start := s.tokens[0].start
		s.skipValue() // a header has the shape of an array
		table = keyPath(text[start:s.end])
		s.statements = append(s.statements, statement{path: table, table: table, start: start, end: s.end, isHeader: true})
	}
	return s.statements
}

type tomlScanner struct {
	text       string
	tokens     []token // those that remain
	end        int     // of the last token that was read
	statements []statement
}

func (s *tomlScanner) next() string {
	t := s.tokens[0]
	s.tokens, s.end = s.tokens[1:], t.start+len(t.text)
	return t.text
}

func (s *tomlScanner) assignment(table []string, isInline bool) {
	start := s.tokens[0].start
	for s.tokens[0].text != "=" {
		s.next()
	}
	s.next()
	path, i := slices.Concat(table, keyPath(s.text[start:s.end]+"0")), len(s.statements)
	s.statements = append(s.statements, statement{path: path, table: table, start: start, value: s.tokens[0].start, isInline: isInline})
	if s.tokens[0].text == "{" {
		for separator := s.next(); separator != "}"; separator = s.next() {
			if s.tokens[0].text != "}" {
				s.assignment(path, true)
			}
		}
	} else {
		s.skipValue()
	}
	s.statements[i].end = s.end
}

func (s *tomlScanner) skipValue() {
	for depth := 0; ; {
		switch s.next() {
		case "[", "{":
			depth++
		case "]", "}":
			depth--
		}
		if depth == 0 {
			return
		}
	}
}

// keyPath returns the keys that one header or assignment names.
func keyPath(line string) []string {
	meta, _ := toml.Decode(line, new(map[string]any)) // it is part of a valid document
	keys := meta.Keys()
	return keys[len(keys)-1]
}
