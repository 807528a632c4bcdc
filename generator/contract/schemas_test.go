package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func withInput(schema string) *Contract {
	return &Contract{Tools: []Tool{{Name: "t", InputSchema: []byte(schema)}}}
}

func withOutput(schema string) *Contract {
	return &Contract{Tools: []Tool{{Name: "t", OutputSchema: []byte(schema)}}}
}

// worst returns the most serious impact, or "" if nothing changed.
func worst(changes []Change) Impact {
	for _, impact := range []Impact{Breaking, Safe, Wording} {
		if slices.ContainsFunc(changes, func(c Change) bool { return c.Impact == impact }) {
			return impact
		}
	}
	return ""
}

// wrappers put a schema at some depth.
var wrappers = []string{
	`{"type":"object","properties":{"f":%s}}`,
	`{"properties":{"f":{"type":"array","items":{"additionalProperties":%s}}}}`,
	`{"$defs":{"a/b c":{"properties":{"f":%s,"next":{"$ref":"#/$defs/a~1b%%20c"}}}},"$ref":"#/$defs/a~1b%%20c"}`,
	`{"anyOf":[{"type":"null"},{"type":"object","required":["k"],"properties":{"k":{"const":1}}},{"type":"object","required":["k"],"properties":{"k":{"const":2},"f":%s}}]}`,
	`{"oneOf":[{"type":"string"},{"type":"object","properties":{"f":%s}}]}`,
	`{"allOf":[{"required":["g"]},{"properties":{"f":%s}}]}`,
}

// expect checks a change at every depth, as an input and as an output.
func expect(t *testing.T, before, now string, input, output Impact) {
	t.Helper()
	for _, wrapper := range wrappers {
		a, b := fmt.Sprintf(wrapper, before), fmt.Sprintf(wrapper, now)
		in, out := Compare(withInput(a), withInput(b)), Compare(withOutput(a), withOutput(b))
		if worst(in) != input || worst(out) != output {
			t.Errorf("%s to %s in %s:\n input is %q, want %q: %v\noutput is %q, want %q: %v", before, now, wrapper, worst(in), input, in, worst(out), output, out)
			return
		}
		for _, c := range append(in, out...) {
			if (c.Impact == Breaking) != (c.Reason != "" && c.Remedy != "") {
				t.Errorf("reason and remedy belong to breaking changes: %#v", c)
			}
		}
	}
}

func TestWidening(t *testing.T) {
	for _, c := range [][2]string{
		{`{"type":"integer"}`, `{"type":"number"}`},
		{`{"type":"string"}`, `{}`},
		{`false`, `true`},
		{`{"type":"string"}`, `{"type":["string","integer"]}`},
		{`{"type":"string","description":"d"}`, `{"anyOf":[{"type":"string"},{"type":"null"}],"description":"d"}`},
		{`{"type":"string"}`, `{"anyOf":[{"type":"integer"},{"type":"string"}]}`},
		{`{"anyOf":[{"const":"a"},{"const":"b"}]}`, `{"type":"string"}`},
		{`{"oneOf":[{"const":"a"},{"const":"b"}]}`, `{"oneOf":[{"const":"c"},{"const":"b"},{"const":"a"}]}`},
		{`{"const":"a"}`, `{"enum":["b","a"]}`},
		{`{"oneOf":[{"const":"a"},{"const":"b"}]}`, `{"type":"string","enum":["a","b","c"]}`},
		{`{"type":"string"}`, `{"type":"string","nullable":true}`},
		{`{"oneOf":[{"const":"a"},{"enum":["a","b"]}]}`, `{}`},
		{`{"enum":["a"]}`, `{"type":"string"}`},
		{`{"not":{"const":0}}`, `{}`},
		{`{"maximum":9007199254740992}`, `{"maximum":9007199254740993}`},
		{`{"maximum":1e9999999}`, `{"maximum":1.0000001e9999999}`},
		{`{"minimum":-1e-99999999999999999999}`, `{"minimum":-1e99999999999999999999}`},
		{`{"exclusiveMinimum":0}`, `{"minimum":0}`},
		{`{"maximum":4.5}`, `{"exclusiveMaximum":5}`},
		{`{"multipleOf":0.3}`, `{"multipleOf":0.1}`},
		{`{"multipleOf":1e9999999}`, `{"multipleOf":1024e-9999999}`},
		{`{"minLength":2}`, `{"minLength":1}`},
		{`{"maxLength":2}`, `{}`},
		{`{"minItems":2,"maxItems":3}`, `{"maxItems":4}`},
		{`{"minProperties":1,"maxProperties":3}`, `{"maxProperties":30}`},
		{`{"uniqueItems":true}`, `{"uniqueItems":false}`},
		{`{"pattern":"^a"}`, `{}`},
		{`{"format":"email"}`, `{}`},
		{`{"items":{"type":"string"}}`, `{}`},
		{`{"propertyNames":{"maxLength":1}}`, `{"propertyNames":{"maxLength":2}}`},
		{`{"additionalProperties":false}`, `{"additionalProperties":{"type":"string"}}`},
		{`{"additionalProperties":false}`, `{"additionalProperties":false,"properties":{"a":{}}}`},
		{`{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"a":{}}}`},
		{`{"$ref":"https://example.com/a.json"}`, `{}`},
	} {
		expect(t, c[0], c[1], Safe, Breaking)
		if strings.Contains(c[1], `"properties":{"a":{}}}`) && !strings.Contains(c[0], `"a"`) {
			continue // losing a field breaks readers too
		}
		expect(t, c[1], c[0], Breaking, Safe)
	}
}

func TestOtherSchemaChanges(t *testing.T) {
	for _, c := range []struct {
		before, now   string
		input, output Impact
	}{
		{`{"enum":[1,{"a":1,"b":2}],"maximum":100}`, `{"maximum":1.0E+2,"enum":[{"b":2,"a":1},1.0]}`, "", ""},
		{`{"type":["string","null"],"enum":["a",null]}`, `{"anyOf":[{"type":"null"},{"type":"string","const":"a"}]}`, "", ""},
		{`{"anyOf":[{"items":{"type":"string"}},{"items":{"type":"integer"}}]}`, `{"anyOf":[{"items":{"type":"integer"}},{"items":{"type":"string"}}]}`, "", ""},
		{`{"allOf":[{"type":"string"}]}`, `{"type":"string"}`, "", ""},
		{`{"description":"a","title":"a"}`, `{"description":"b","deprecated":true,"examples":[1],"x-order":1}`, Wording, Wording},
		{`{"not":{"description":"a"}}`, `{"not":{"description":"b"}}`, Wording, Wording},
		{`{"type":"integer","exclusiveMinimum":0}`, `{"type":"integer","minimum":1}`, Safe, Safe},
		{`{"type":"integer"}`, `{"type":"integer","multipleOf":0.5,"maxLength":1,"minItems":0}`, Safe, Safe},
		{`{}`, `{"default":1}`, Safe, Safe},
		{`{"default":1}`, `{"default":2}`, Breaking, Breaking},
		{`{"default":1}`, `{}`, Breaking, Breaking},
		{`{"properties":{"a":{"default":1}},"required":["a"]}`, `{"properties":{"a":{"default":2}},"required":["a"]}`, Safe, Safe},
		{`{"properties":{"a":{"default":1}}}`, `{"properties":{"a":{}},"required":["a"]}`, Breaking, Safe},
		{`{"enum":["a"],"default":""}`, `{"enum":["a"]}`, Safe, Safe},
		{`{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]}`, `{"allOf":[{"properties":{"a":{}}},{"properties":{"b":{}},"additionalProperties":false}]}`, Breaking, Safe},
		{`{}`, `{"x-mcp-header":"Region"}`, Breaking, Safe},
		{`{"x-mcp-header":"Region"}`, `{}`, Safe, Safe},
		{`{}`, `{"writeOnly":true}`, Safe, Breaking},
		{`{}`, `{"readOnly":true}`, Breaking, Safe},
		{`{"contentEncoding":"base64"}`, `{}`, Breaking, Breaking},
		{`{"properties":{"a":{}}}`, `{}`, Breaking, Breaking},
		{`{}`, `{"properties":{"a":{"type":"string"}}}`, Safe, Safe},
		{`{"properties":{"b":{}},"additionalProperties":true}`, `{"properties":{"a":{"type":"string"},"b":{}},"additionalProperties":true}`, Safe, Safe},
		{`{"required":["a"]}`, `{"required":["a"],"properties":{"a":{"type":"string"}}}`, Breaking, Safe},
		{`{"allOf":[{"properties":{"a":{}}},{"type":"object"}]}`, `{"allOf":[{"properties":{"a":{}}},{"type":"object","properties":{"a":{"type":"string"}}}]}`, Breaking, Safe},
		{`{}`, `{"properties":{"a":{"type":"string"}},"required":["a"]}`, Breaking, Safe},
		{`{"additionalProperties":{"minimum":1}}`, `{"additionalProperties":{"minimum":1},"properties":{"a":{"minimum":0}}}`, Safe, Breaking},
		{`{"multipleOf":1e9999999}`, `{"multipleOf":3}`, Breaking, Breaking},
	} {
		expect(t, c.before, c.now, c.input, c.output)
	}
}

func TestOtherSpellingsAreNoChange(t *testing.T) {
	const cat = `{"type":"object","required":["k"],"properties":{"k":{"const":"cat"}}}`
	for _, spellings := range [][]string{
		{`{"type":"string"}`, `{"type":"string","default":null}`, `{"type":"string","nullable":false,"readOnly":false}`, `{"type":"string","allOf":[{"type":"string"}]}`},
		{
			`{"enum":["a","b"]}`, `{"type":"string","enum":["b","a",1]}`, `{"oneOf":[{"const":"a"},{"const":"b"}]}`,
			`{"type":"string","anyOf":[{"type":"string","const":"a"},{"enum":["b"]}]}`,
		},
		{
			`{"enum":[1,2,null]}`, `{"oneOf":[{"const":1},{"const":2},{"type":"null"}]}`, `{"type":"integer","enum":[1,2],"nullable":true}`,
			`{"anyOf":[{"oneOf":[{"const":1},{"const":2}]},{"type":"null"}],"default":null}`, `{"anyOf":[{"enum":[1,2]},{"const":null}]}`,
		},
		{`{"type":["string","null"]}`, `{"type":"string","nullable":true}`, `{"oneOf":[{"type":"null"},{"type":"string"}]}`, `{"allOf":[{"type":"string"}],"nullable":true}`},
		{
			`{"type":"object","required":["a"],"properties":{"a":{"type":"string"},"b":{"minimum":1}}}`,
			`{"allOf":[{"type":"object","properties":{"a":{"type":"string"}}},{"required":["a"],"properties":{"b":{"minimum":1}}}]}`,
			`{"type":"object","properties":{"b":{"allOf":[{},{"minimum":1}]}},"allOf":[{"required":["a"],"properties":{"a":{"type":"string"}}}]}`,
		},
		{`{"anyOf":[` + cat + `,{"type":"object"}]}`, `{"type":"object","anyOf":[` + cat + `,{"type":"object"}]}`},
	} {
		for _, before := range spellings {
			for _, now := range spellings {
				expect(t, before, now, "", "")
			}
		}
	}
	expect(t, `{"oneOf":[{"const":1,"title":"Low"},{"const":2}]}`, `{"oneOf":[{"const":1,"title":"Least"},{"const":2}]}`, Wording, Wording)
	expect(t, `{"default":1}`, `{"default":null}`, Breaking, Breaking)
}

func TestAnAddedVariantIsOneChange(t *testing.T) {
	object := func(properties string) string {
		return `{"type":"object","required":["type"],"properties":{` + properties + `},"additionalProperties":false}`
	}
	media := object(`"type":{"enum":["image","audio"]},"data":{"type":"string"}`)
	reworded := object(`"type":{"enum":["image","audio"]},"data":{"type":"string","title":"Data"}`)
	for _, added := range []string{
		object(`"type":{"const":"resource"},"resource":{"type":"object"}`),
		object(`"type":{"enum":["pdf","zip"]},"data":{"type":"string"}`),
		object(`"type":{"type":"string"},"uri":{"type":"string"}`),
		`{"type":"object","required":["error"],"properties":{"error":{"type":"string"}}}`,
	} {
		for _, union := range []string{`{"anyOf":[%s,%s]}`, `{"type":"object","anyOf":[%[2]s,%[1]s]}`} {
			now := fmt.Sprintf(union, reworded, added)
			for message, changes := range map[string][]Change{
				"variant added":   Compare(withOutput(media), withOutput(now)),
				"variant removed": Compare(withInput(now), withInput(media)),
			} {
				changes = slices.DeleteFunc(changes, func(c Change) bool { return c.Impact == Wording })
				if len(changes) != 1 || changes[0].Impact != Breaking || changes[0].Message != message {
					t.Errorf("%s: got %v, want only %q, as breaking", now, changes, message)
				}
			}
		}
	}
	// A variant that is split in two allows nothing new.
	split := fmt.Sprintf(`{"anyOf":[%s,%s]}`, strings.Replace(media, `"image",`, "", 1), strings.Replace(media, `,"audio"`, "", 1))
	if changes := Compare(withOutput(media), withOutput(split)); worst(changes) != Safe {
		t.Errorf("got %v", changes)
	}
}

func TestUndecided(t *testing.T) {
	for _, c := range [][3]string{
		{`{"pattern":"^a$"}`, `{"pattern":"^a*$"}`, "one pattern cannot be shown"},
		{`{"format":"date"}`, `{"format":"date-time"}`, "one format cannot be shown"},
		{`{"$ref":"file:///a.json"}`, `{"$ref":"file:///b.json"}`, "never fetched"},
		{`{"$defs":{"a":{"$anchor":"a","maximum":2}},"$ref":"#a"}`, `{"$defs":{"a":{"$anchor":"a","maximum":1}},"$ref":"#a"}`, "not a plain pointer"},
		{`{"$defs":{"a":{"maximum":1}},"not":{"$ref":"#/$defs/a"}}`, `{"$defs":{"a":{"maximum":2}},"not":{"$ref":"#/$defs/a"}}`, "does not reason about not"},
		{`{"oneOf":[{"maximum":1},{"minimum":2}]}`, `{"oneOf":[{"maximum":3},{"minimum":2}]}`, "fits two variants"},
		{`{"properties":{"a":{}},"unevaluatedProperties":false}`, `{"properties":{"a":{},"b":{}},"unevaluatedProperties":false}`, "unevaluatedProperties"},
		{`{"patternProperties":{"a":{}},"additionalProperties":false}`, `{"additionalProperties":false}`, "patternProperties"},
		{`{"minimum":1,"exclusiveMinimum":true}`, `{"minimum":0,"exclusiveMinimum":true}`, "exclusiveMinimum is not written as"},
		{`{"items":[{"type":"string"}]}`, `{"items":[{}]}`, "items is not written as"},
		{`{"divisibleBy":2}`, `{}`, "not one that mcpgen knows"},
		{`{"$schema":"a","prefixItems":[{}]}`, `{"$schema":"b","prefixItems":[{}]}`, "drafts"},
		{`7`, `8`, "schema is not written as"},
	} {
		changes := Compare(withInput(c[0]), withInput(c[1]))
		if len(changes) != 1 || changes[0].Impact != Breaking || !strings.Contains(changes[0].Reason, "cannot tell") || !strings.Contains(changes[0].Reason, c[2]) {
			t.Errorf("%s to %s: got %#v, want the reason %q", c[0], c[1], changes, c[2])
		}
		if changes := Compare(withInput(c[0]), withInput(c[0])); changes != nil {
			t.Errorf("%s differs from itself: %v", c[0], changes)
		}
	}
}

// chain has 2^n paths to its last definition.
func chain(n int, name, last string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `"%s%d":{"properties":{"a":{"$ref":"#/$defs/%[1]s%[3]d"},"b":{"$ref":"#/$defs/%[1]s%[3]d"}}},`, name, i, i+1)
	}
	return fmt.Sprintf(`{"$ref":"#/$defs/%s0","$defs":{%s"%[1]s%[3]d":%[4]s}}`, name, &b, n, last)
}

func TestSharedDefinitionIsComparedOnce(t *testing.T) {
	changes := Compare(withInput(chain(500, "x", `{"maximum":2}`)), withInput(chain(500, "y", `{"maximum":1}`)))
	if len(changes) != 1 || changes[0].Path != "…"+strings.Repeat(".a", 50) || changes[0].Impact != Breaking {
		t.Errorf("got %v", changes)
	}
}

func TestCyclesEnd(t *testing.T) {
	ring := func(n int) string {
		var defs []string
		for i := range n {
			defs = append(defs, fmt.Sprintf(`"%d":{"items":{"$ref":"#/$defs/%d"}}`, i, (i+1)%n))
		}
		return `{"$ref":"#/$defs/0","$defs":{` + strings.Join(defs, ",") + `}}`
	}
	for _, c := range [][2]string{{ring(2), ring(3)}, {`{"$ref":"#"}`, `{"$ref":"#"}`}, {`{"anyOf":[{"$ref":"#"},true]}`, `{"anyOf":[true,{"$ref":"#"}]}`}} {
		if changes := Compare(withInput(c[0]), withInput(c[1])); changes != nil {
			t.Errorf("%s to %s: got %v", c[0], c[1], changes)
		}
	}
	changes := Compare(withInput(ring(1000)), withInput(ring(1001)))
	if len(changes) != 1 || !strings.Contains(changes[0].Reason, "too many pairs") {
		t.Errorf("got %v", changes)
	}
}

func BenchmarkSharedDefinitions(b *testing.B) {
	for _, n := range []int{1000, 10000} {
		before, now := withInput(chain(n, "x", `{"maximum":2}`)), withInput(chain(n, "y", `{"maximum":1}`))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Compare(before, now)
			}
		})
	}
}
