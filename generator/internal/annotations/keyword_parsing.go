package annotations

import (
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

var keywordSpecs, keywordNames = indexKeywords()

func indexKeywords() (specs map[string]*KeywordSpec, names []string) {
	specs = map[string]*KeywordSpec{}
	for i, spec := range KeywordSpecs {
		specs[spec.Name] = &KeywordSpecs[i]
		names = append(names, spec.Name)
	}
	return specs, names
}

// keywordSource says where keywords are written. Only in a directive may a value stand in double quotes.
type keywordSource int

const (
	inTag keywordSource = iota
	inDirective
)

// ParseKeywords parses the value of a jsonschema tag. It reports and drops malformed keywords.
func ParseKeywords(text string, pos token.Position, diags *diag.List) Keywords {
	return parseKeywords(text, inTag, pos, diags)
}

func parseKeywords(text string, source keywordSource, pos token.Position, diags *diag.List) (ks Keywords) {
	for i, part := range splitKeywords(text) {
		if i == 0 && isDescription(part) {
			part = "description=" + part
		}
		switch k, err := parseKeyword(part, source); {
		case errors.Is(err, errPattern):
			diags.Addf(pos, diag.Pattern, "%v", err)
		case err != nil:
			diags.Addf(pos, diag.Keyword, "%v", err)
		default:
			k.Pos = pos
			ks = ks.Join(Keywords{k}, diags)
		}
	}
	return ks
}

// keywordStart matches the beginning of a keyword: word=, or a word alone.
var keywordStart = regexp.MustCompile(`^(\s*)([A-Za-z_][\w-]*|-)\s*(=|:|,|$)`)

// splitKeywords splits text only at commas that are followed by a keyword, so that
// pattern=^a{1,3}$ and sentences stay whole. An escaped comma never splits.
func splitKeywords(text string) (parts []string) {
	start := 0
	for i := range len(text) + 1 {
		if i < len(text) && (text[i] != ',' || strings.HasSuffix(text[:i], `\`) || !isSeparator(text[start:i], text[i+1:], start == 0)) {
			continue
		}
		if part := strings.TrimSpace(text[start:i]); part != "" {
			parts = append(parts, strings.ReplaceAll(part, `\,`, ","))
		}
		start = i + 1
	}
	return parts
}

// isSeparator reports whether the comma between two texts ends a keyword. If
// first is true, before is the start of the tag.
func isSeparator(before, after string, first bool) bool {
	name, _, _ := strings.Cut(before, "=")
	spec := keywordSpecs[strings.TrimSpace(name)]
	description := first && isDescription(before)
	freeText := description || spec != nil && spec.Value == prose
	m := keywordStart.FindStringSubmatch(after)
	if spec != nil && spec.Value == flag && (isCamelCaseFlag(spec.Name) || !strings.HasPrefix(after, " ")) {
		return true
	}
	if m == nil {
		return !freeText && strings.TrimSpace(after) == ""
	}
	spaced, word, assigns := m[1] != "", m[2], m[3] == "="
	known := keywordSpecs[word]
	switch {
	case freeText && spaced:
		return known != nil && (assigns && !description || isCamelCaseFlag(word))
	case freeText:
		return assigns || known != nil && known.Value == flag
	case spec != nil && (spec.Value == regex || spec.Value == literal):
		return assigns && (!spaced || known != nil) || m[3] != ":" && resemblesFlag(word)
	}
	return true
}

// isCamelCaseFlag reports whether word is a flag such as writeOnly, which
// unlike "required" cannot be a word of an English sentence.
func isCamelCaseFlag(word string) bool {
	return keywordSpecs[word] != nil && keywordSpecs[word].Value == flag && word != strings.ToLower(word)
}

func resemblesFlag(word string) bool {
	meant, ok := suggest.Closest(word, keywordNames)
	return ok && keywordSpecs[meant].Value == flag && len(word) > 1
}

// isDescription reports whether a tag begins with a description instead of a
// keyword. That is how go-sdk uses the jsonschema tag.
func isDescription(part string) bool {
	m := keywordStart.FindStringSubmatch(part)
	if m == nil {
		return true
	}
	switch word := m[2]; m[3] {
	case "=":
		return false
	case ":": // as in minimum:1, but not in "format: one of these"
		return keywordSpecs[word] == nil || strings.Contains(part, " ")
	case ",":
		return true
	default: // a lone word, perhaps a misspelt flag
		return word != "-" && (!resemblesFlag(word) || word[0] < 'a' && keywordSpecs[strings.ToLower(word[:1])+word[1:]] == nil)
	}
}

var (
	missingComma = regexp.MustCompile(`[\s;](\w+)=`)
	quotedValue  = regexp.MustCompile(`^"((?:[^"\\]|\\.)*)"$`)
)

func parseKeyword(part string, source keywordSource) (Keyword, error) {
	name, text, assigns := strings.Cut(part, "=")
	name = strings.TrimSpace(name)
	spec := keywordSpecs[name]
	if spec == nil {
		word, _, _ := strings.Cut(name, ":")
		if keywordSpecs[word] != nil {
			return Keyword{}, fmt.Errorf("unknown keyword %q; write %s", name, strings.Replace(part, ":", "=", 1))
		}
		if name == "min" || name == "max" {
			return Keyword{}, fmt.Errorf("unknown keyword %q; write %[1]simum for a number, %[1]sLength for a string or %[1]sItems for a slice", name)
		}
		return Keyword{}, fmt.Errorf("unknown keyword %q%s", name, suggestOrSeeHelp(name, keywordNames))
	}
	k := Keyword{KeywordSpec: spec, Text: strings.TrimSpace(text)}
	switch {
	case !assigns && spec.Value == flag:
		k.Text = "true"
	case !assigns:
		return k, fmt.Errorf("%s needs a value; write %s=%s", name, name, spec.Value.Usage)
	}
	if quoted := quotedValue.FindStringSubmatch(k.Text); source == inDirective && quoted != nil {
		// Backslashes are kept as written in a pattern, and in text that is not a valid Go string.
		k.Text = unquote(k.Text)
		if spec.Value == regex || k.Text == quoted[0] {
			k.Text = quoted[1]
		}
	} else if m := missingComma.FindStringSubmatch(k.Text); m != nil && keywordSpecs[m[1]] != nil && spec.Value != prose {
		return k, fmt.Errorf("%s would be part of the value of %s; put a comma before it", m[1], name)
	}
	if spec.Value.parse == nil {
		return k, nil
	}
	err := spec.Value.parse(&k)
	return k, err
}
