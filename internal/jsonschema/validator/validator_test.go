package validator

import (
	"net/url"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

func mustCompile(t *testing.T, schema string) *Validator {
	t.Helper()
	tree, err := jsonschema.Parse([]byte(schema))
	v, faults := Compile(tree)
	if err != nil || faults != nil {
		t.Fatalf("%s: %v %v", schema, err, faults)
	}
	return v
}

var drafts = []string{"draft-04", "draft-06", "draft-07", "draft/2019-09", "draft/2020-12"}

// The runtime hides write-only values by what package jsonschema finds, so that must be what the library enforces.
func TestReferencesResolveAsInTheLibrary(t *testing.T) {
	for _, c := range []struct{ draft, members, from, want string }{
		{"draft/2020-12", `"$defs":{"a/b c":{}},"not":{"$ref":"#/$defs/a~1b%20c"}`, "/not", "/$defs/a~1b c"},
		{"draft/2020-12", `"other":[{},{}],"not":{"$ref":"#/other/1"}`, "/not", "/other/1"},
		{"draft/2020-12", `"items":{"$ref":"#/"}`, "/items", ""},
		{"draft/2020-12", `"$defs":{"a":{"$anchor":"x"}},"not":{"$ref":"#x"}`, "/not", "/$defs/a"},
		{"draft/2020-12", `"$defs":{"a":{}},"not":{"$id":"inner","$defs":{"a":{}},"$ref":"#/$defs/a"}`, "/not", "/not/$defs/a"},
		{"draft/2019-09", `"$defs":{"a":{"$anchor":"x"}},"not":{"$id":"inner","$defs":{"b":{"$anchor":"x"}},"$ref":"#x"}`, "/not", "/not/$defs/b"},
		{"draft-07", `"definitions":{"a":{}},"not":{"$id":"inner","definitions":{"a":{}},"$ref":"#/definitions/a"}`, "/not", "/definitions/a"},
		{"draft-07", `"definitions":{"a":{"$id":"#x"}},"$ref":"#x"`, "", "/definitions/a"},
		{"draft-04", `"not":{"id":"inner","items":{"$ref":"#"}}`, "/not/items", "/not"},
	} {
		v := mustCompile(t, `{"$schema":"https://json-schema.org/`+c.draft+`/schema",`+c.members+`}`)
		_, fragment, _ := strings.Cut(v.compiler.MustCompile(baseURL+"#"+c.from).Ref.Location, "#")
		library, _ := url.PathUnescape(fragment)
		if got := v.Root.At(c.from).Ref.Pointer(); got != c.want || library != c.want {
			t.Errorf("%s: got %q, and the library %q; want %q", c.members, got, library, c.want)
		}
	}
}

// Each schema refuses its value only through one keyword, so that keyword is a rule exactly where the value is refused.
func TestDraftsHaveTheLibrarysRules(t *testing.T) {
	const no = `{"type":"null"}`
	for _, c := range []struct{ keyword, members, value string }{
		{"const", `"const":1`, `2`},
		{"contains", `"contains":` + no, `[1]`},
		{"propertyNames", `"propertyNames":` + no, `{"a":1}`},
		{"then", `"if":{},"then":` + no, `1`},
		{"then", `"then":` + no, `1`},
		{"prefixItems", `"prefixItems":[` + no + `]`, `[1]`},
		{"items", `"additionalItems":` + no, `[1]`},
		{"items", `"items":[{}],"additionalItems":false`, `[1,2]`},
		{"prefixItems", `"items":[` + no + `]`, `[1]`},
		{"exclusiveMinimum", `"minimum":1,"exclusiveMinimum":true`, `1`},
		{"unevaluatedItems", `"unevaluatedItems":` + no, `[1]`},
		{"dependentRequired", `"dependentRequired":{"a":["b"]}`, `{"a":1}`},
		{"dependentSchemas", `"dependentSchemas":{"a":` + no + `}`, `{"a":1}`},
		{"dependencies", `"dependencies":{"a":` + no + `}`, `{"a":1}`},
		{"type", `"definitions":{"a":{}},"$ref":"#/definitions/a","type":"null"`, `1`},
	} {
		compiled := 0
		for _, draft := range drafts {
			tree, _ := jsonschema.Parse([]byte(`{"$schema":"http://json-schema.org/` + draft + `/schema#",` + c.members + `}`))
			value, _ := jsonschema.Parse([]byte(c.value))
			if v, _ := Compile(tree); v != nil {
				compiled++
				if v.Root.Has(c.keyword) == v.Allows(value, v.Root) {
					t.Errorf("%s in %s: Has(%q) = %v", c.members, draft, c.keyword, v.Root.Has(c.keyword))
				}
			}
		}
		if compiled == 0 {
			t.Errorf("%s compiles in no draft", c.members)
		}
	}
}

func TestValidateSubschema(t *testing.T) {
	v := mustCompile(t, `{"$id":"https://example.com/s","patternProperties":{"^\\s/.":{"properties":{"a %b":{"maxLength":1}}}}}`)
	s := jsonschema.Property(" /x", v.Root)[0].Property("a %b")
	steps := 0
	v.Step = func() { steps++ }
	if err := v.Validate(s, "x"); err != nil || steps != 1 {
		t.Errorf("got %v after %d steps", err, steps)
	}
	if reasons := Reasons(v.Validate(s, "xy")); len(reasons) != 1 || reasons[0].Keyword != "maxLength" {
		t.Errorf("got %v", reasons)
	}
}
