package validator

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/pattern"
)

// preparer finds what the library would mishandle, and translates patterns to Go's syntax for it.
type preparer struct {
	patterns patterns
	faults   []Fault
}

// patterns maps the pointer of each member of a patternProperties to its translated key.
type patterns map[string]string

// fragment returns the URL fragment under which the library keeps the subschema at a pointer.
func (p patterns) fragment(pointer string) string {
	var fragment strings.Builder
	end := 0
	for _, token := range strings.Split(pointer, "/")[1:] {
		end += 1 + len(token)
		if key, ok := p[pointer[:end]]; ok {
			token = jsonschema.Join("", key)[1:]
		}
		fragment.WriteString("/" + url.PathEscape(token))
	}
	return fragment.String()
}

func (p *preparer) faultf(pointer, format string, args ...any) {
	p.faults = append(p.faults, Fault{Pointer: pointer, Message: fmt.Sprintf(format, args...)})
}

func (p *preparer) checkJSON(v jsonschema.Value, pointer string) {
	if v.Type == jsonschema.Number && jsonschema.TooManyDigits(v.Text) {
		p.faultf(pointer, "this number has over %d digits once written out; use a smaller one", jsonschema.MaxDigits)
	}
	seen := map[string]bool{}
	for _, m := range v.Members {
		if seen[m.Key] {
			p.faultf(jsonschema.Join(pointer, m.Key), "%q is given twice; keep one", m.Key)
		}
		seen[m.Key] = true
	}
}

// dataKeywords hold values, in which a key such as "pattern" means nothing.
var dataKeywords = []string{"const", "enum", "default", "examples", "example", "dependentRequired"}

// schema returns a copy of v for the library. It also looks under keys that
// are not keywords, because a $ref may lead there.
func (p *preparer) schema(v jsonschema.Value, pointer string) jsonschema.Value {
	v.Items, v.Members = slices.Clone(v.Items), slices.Clone(v.Members)
	for i, item := range v.Items {
		v.Items[i] = p.schema(item, jsonschema.Join(pointer, strconv.Itoa(i)))
	}
	for i, m := range v.Members {
		value, at := &v.Members[i].Value, jsonschema.Join(pointer, m.Key)
		switch {
		case slices.Contains(dataKeywords, m.Key):
		case value.Type == jsonschema.String:
			value.Text = p.text(m.Key, value.Text, at)
		case jsonschema.Keywords[m.Key].Form == jsonschema.SchemaMap || m.Key == "dependencies":
			value.Members = slices.Clone(value.Members)
			for j, named := range value.Members {
				namedAt := jsonschema.Join(at, named.Key)
				if m.Key == "patternProperties" {
					p.patterns[namedAt] = p.text("pattern", named.Key, namedAt)
					value.Members[j].Key = p.patterns[namedAt]
				}
				value.Members[j].Value = p.schema(named.Value, namedAt)
			}
		default:
			*value = p.schema(*value, at)
		}
	}
	return v
}

// text checks the value of a keyword that is a string, and returns it as the library needs it.
func (p *preparer) text(keyword, text, pointer string) string {
	switch keyword {
	case "pattern":
		re2, err := pattern.RE2(text)
		if err != nil {
			p.faults = append(p.faults, Fault{pointer, fmt.Sprintf("pattern %s: %v", text, err), true})
		}
		return re2
	case "$ref":
		if !strings.HasPrefix(text, "#") {
			p.faultf(pointer, "$ref %q leads out of the file, and is never fetched; copy that schema into $defs, and refer to it as #/$defs/NAME", text)
		}
	case "$dynamicRef", "$recursiveRef":
		p.faultf(pointer, "%s is not supported; write $ref", keyword)
	}
	return text
}
