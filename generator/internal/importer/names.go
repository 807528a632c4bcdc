package importer

import (
	"cmp"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
)

// spellings holds the words that Go writes with more than one capital, by their lower case.
var spellings = func() map[string]string {
	words := map[string]string{}
	for word := range strings.FieldsSeq(`ACL API APIs ASCII CLI CPU CSS CSV DB DNS EOF GitHub GitLab GPU GraphQL GUID HTML HTTP HTTPS
		ID IDs IP ISBN JPEG JSON JWT LLM MCP MIME OAuth PDF PNG PR RPC SHA SKU SMTP SQL SSH SVG TCP TLS TTL UDP UI UID URI URIs
		URL URLs UTC UTF8 UUID UUIDs XML YAML`) {
		words[strings.ToLower(word)] = word
	}
	return words
}()

const maxNameWords = 12

func words(text string) []string {
	all := strings.FieldsFunc(annotations.SnakeCase(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return all[:min(len(all), maxNameWords)]
}

// camel turns any text into the tail of an identifier, which may be empty.
func camel(text string) string {
	var b strings.Builder
	for _, word := range words(text) {
		runes := []rune(word)
		b.WriteString(cmp.Or(spellings[word], string(unicode.ToUpper(runes[0]))+string(runes[1:])))
	}
	return b.String()
}

// exportedName turns any text into an exported identifier.
func exportedName(text string) string {
	name := camel(text)
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

var (
	signs   = strings.NewReplacer("+", " plus ", "<", " less ", ">", " greater ", "=", " equal ", "!", " not ", "*", " star ", "#", " sharp ")
	negated = regexp.MustCompile(`^-`)
)

// valueName returns the suffix that an enum constant adds to the name of its type.
func valueName(value string) string {
	if value == "" {
		return "Empty"
	}
	return cmp.Or(camel(signs.Replace(negated.ReplaceAllString(value, "minus "))), "Value")
}

var plural = regexp.MustCompile(`([^isu])s$`)

// singular names one item of a list.
func singular(name string) string {
	for suffix, ending := range map[string]string{"ies": "y", "sses": "ss", "uses": "us", "xes": "x", "ches": "ch", "Children": "Child"} {
		if stem, ok := strings.CutSuffix(name, suffix); ok {
			return stem + ending
		}
	}
	if plural.MatchString(name) {
		return name[:len(name)-1]
	}
	return name + "Item"
}

// scope hands out unique names.
type scope map[string]int

// claim returns the first of the names that is free, or else the last one with a number added.
func (s scope) claim(names ...string) string {
	for _, name := range names {
		if s[name] == 0 {
			s[name] = 1
			return name
		}
	}
	last := names[len(names)-1]
	s[last]++
	return s.claim(last + strconv.Itoa(s[last]))
}

func newScope(taken ...string) scope {
	s := scope{}
	for _, name := range taken {
		s[name] = 1
	}
	return s
}

var notInFileName = regexp.MustCompile(`[^a-z0-9]+`)

// PackageName returns the name for a package in a folder.
func PackageName(folder string) string {
	name := notInFileName.ReplaceAllString(strings.ToLower(folder), "")
	if !token.IsIdentifier(name) || name == "main" || name == "init" {
		return "mcp" + name
	}
	return name
}

// fileName returns a name that is valid on every system. The suffix avoids names such as nul and con,
// which Windows reserves.
func fileName(method, suffix string) string {
	name := strings.Trim(notInFileName.ReplaceAllString(annotations.SnakeCase(method), "_"), "_")
	return cmp.Or(name[:min(len(name), 80)], "tool") + suffix
}
