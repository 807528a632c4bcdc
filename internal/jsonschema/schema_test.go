package jsonschema

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func pointers(schemas []*Schema) string {
	var all []string
	for _, s := range schemas {
		all = append(all, "#"+s.Pointer())
	}
	return strings.Join(all, " ")
}

func TestReferencesThatLeadNowhere(t *testing.T) {
	for _, ref := range []string{"https://example.com/a.json", "a.json#/$defs/a", "#/$defs/b", "#/$defs/a/title", "#a", "#/%zz"} {
		if s := Read(mustParse(t, `{"$defs":{"a":{"title":"A"}},"$ref":"`+ref+`"}`)); s.Ref != nil || !s.Has("$ref") {
			t.Errorf("%s: got the target %v and the rules %v", ref, s.Ref, s.Rules)
		}
	}
}

func TestMalformedKeywordsAreNotRules(t *testing.T) {
	s := Read(mustParse(t, `{"type":"text","items":[{}],"multipleOf":0,"properties":{"a":1,"b":{}},"minimum":1,"title":2}`))
	if got := slices.Sorted(maps.Keys(s.Malformed)); !slices.Equal(got, []string{"items", "multipleOf", "properties", "type"}) {
		t.Errorf("malformed: %v", got)
	}
	if len(s.Rules) != 1 || !s.Has("minimum") || s.Property("a") != nil || s.Property("b") == nil || TypesOf(s) != Any {
		t.Errorf("rules: %v", s.Rules)
	}
}

func TestProperty(t *testing.T) {
	s := Read(mustParse(t, `{"properties":{"xa":{}},"patternProperties":{"^x":{},"\\d$":{}},"additionalProperties":false}`))
	for key, want := range map[string]string{
		"xa": "#/properties/xa #/patternProperties/^x",
		"x1": `#/patternProperties/\d$ #/patternProperties/^x`,
		"y":  "#/additionalProperties",
	} {
		if got := pointers(Property(key, s)); got != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
}

func TestTypesOf(t *testing.T) {
	for schema, want := range map[string]Type{
		`{}`:    Any,
		`false`: 0,
		`{"type":["number","null"],"allOf":[{"type":"integer"}]}`: Integer,
		`{"enum":["a",1]}`: String | Integer,
		`{"oneOf":[{"const":1.5},{"$ref":"#/$defs/a"}],"$defs":{"a":{"type":"array"}}}`: Number | Array,
		`{"type":"string","anyOf":[{"$ref":"#"}]}`:                                      String,
	} {
		if got := TypesOf(Read(mustParse(t, schema))); got != want {
			t.Errorf("%s: got %q, want %q", schema, got, want)
		}
	}
}

func TestSecretNames(t *testing.T) {
	s := Read(mustParse(t, `{"$defs":{"key":{"writeOnly":true}},"properties":{
		"keys":{"items":{"anyOf":[{"$ref":"#/$defs/key"}]}},
		"login":{"properties":{"password":{"$ref":"#/$defs/key"},"writeOnly":{"default":{"writeOnly":true}}}}}}`))
	if got := slices.Sorted(maps.Keys(SecretNames(s))); !slices.Equal(got, []string{"keys", "password"}) {
		t.Errorf("got %v", got)
	}
}

// Each definition refers twice to the next, and the last to the first, so following every path would never end.
func TestLongCycle(t *testing.T) {
	const n = 20_000
	var defs []string
	for i := range n {
		defs = append(defs, fmt.Sprintf(`"%d":{"allOf":[{"$ref":"#/other/%d"}],"$ref":"#/other/%[2]d"}`, i, (i+1)%n))
	}
	s := Read(mustParse(t, `{"$ref":"#/other/0","other":{`+strings.Join(defs, ",")+`}}`))
	if got := len(Reachable(s)); got != 2*n+1 || TypesOf(s) != Any {
		t.Errorf("reached %d schemas, with the types %s", got, TypesOf(s))
	}
}

func TestDeepNesting(t *testing.T) {
	const depth = 9000
	all := Reachable(Read(mustParse(t, strings.Repeat(`{"items":`, depth)+"true"+strings.Repeat("}", depth))))
	if len(all) != depth+1 || all[depth].Pointer() != strings.Repeat("/items", depth) {
		t.Errorf("reached %d schemas", len(all))
	}
}
