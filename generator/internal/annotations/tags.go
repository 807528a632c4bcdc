package annotations

import (
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

// Tag is what mcpgen reads from a field's tag.
type Tag struct {
	Name    string // from the json tag; empty if encoding/json would ignore it
	Skip    bool   // json:"-"
	Options []string
	// QueryOption is true if the field has url:",omitempty" and no json tag, as in the option structs of API clients.
	QueryOption bool
	Keywords    Keywords
	Validate    []string // the validate and binding tags, which hold rules for go-playground/validator
}

// Has reports whether the json tag has an option.
func (t Tag) Has(option string) bool { return slices.Contains(t.Options, option) }

var (
	tagPair = regexp.MustCompile(`^ *([^\x00- :"\x7f]+):("(?:[^"\\]|\\.)*")`)
	tagKeys = []string{"json", "jsonschema", "jsonschema_description", "validate", "binding"}

	jsonOptions = []string{"omitempty", "omitzero", "string"}
)

// ParseTag reads a struct tag. It reports the mistakes that package reflect would silently ignore.
func ParseTag(tag string, pos token.Position, diags *diag.List) Tag {
	values := map[string]string{}
	queryOptions := strings.Split(reflect.StructTag(tag).Get("url"), ",")[1:]
	for strings.TrimSpace(tag) != "" {
		m := tagPair.FindStringSubmatch(tag)
		if m == nil {
			diags.Addf(pos, diag.Tag, `Go cannot parse this tag from %q on; write key:"value" pairs with one space between and none around the colon`, strings.TrimSpace(tag))
			break
		}
		tag = tag[len(m[0]):]
		key := m[1]
		value, err := strconv.Unquote(m[2])
		_, repeated := values[key]
		switch meant := misspeltKey(key); {
		case meant != "":
			diags.Addf(pos, diag.Tag, "Go reads this tag's key as %q; did you mean %q?", key, meant)
		case key == "jsonschema_extras":
			diags.Addf(pos, diag.Tag, "jsonschema_extras would not be enforced; move its keywords to the jsonschema tag")
		case !slices.Contains(tagKeys, key):
		case err != nil:
			diags.Addf(pos, diag.Tag, `Go cannot parse the %s tag, whose value is a quoted string; double each backslash, as in \\d`, key)
		case repeated:
			diags.Addf(pos, diag.Tag, "Go reads only the first %s tag; join the two", key)
		default:
			values[key] = value
		}
	}

	t := Tag{Skip: values["json"] == "-", Keywords: ParseKeywords(values["jsonschema"], pos, diags)}
	t.QueryOption = values["json"] == "" && slices.Contains(queryOptions, "omitempty")
	parts := strings.Split(values["json"], ",")
	if t.Options = parts[1:]; isJSONName(parts[0]) {
		t.Name = parts[0]
	}
	for _, option := range t.Options {
		if meant, near := suggest.Closest(option, jsonOptions); near && meant != option {
			diags.Addf(pos, diag.Tag, "encoding/json ignores the option %q; did you mean %q?", option, meant)
		}
	}
	if text := values["jsonschema_description"]; text != "" {
		t.Keywords = Keywords{NewKeyword("description", text, pos)}.Over(t.Keywords)
	}
	for _, key := range []string{"validate", "binding"} {
		if rules := values[key]; rules != "" && rules != "-" {
			t.Validate = append(t.Validate, rules)
		}
	}
	return t
}

// misspeltKey returns the tag key that key is a typo of, or "". It looks for wrong
// letters only in the long keys, since many real keys are similar to the short ones.
func misspeltKey(key string) string {
	if slices.Contains(tagKeys, key) {
		return ""
	}
	if bare := strings.ToLower(strings.TrimLeft(key, ",;")); slices.Contains(tagKeys, bare) {
		return bare
	}
	if meant, _ := suggest.Closest(key, tagKeys[1:3]); strings.HasPrefix(key, "j") {
		return meant
	}
	return ""
}

// isJSONName reports whether encoding/json accepts a name in a json tag.
func isJSONName(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}
