package publish

import (
	"encoding/json"
	"testing"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

func TestInput(t *testing.T) {
	for enforced, want := range map[string]string{
		// Rules that hosts refuse or misjudge are left out.
		`{"type":"integer","enum":[1,2]}`:                                  `{"type":"integer","description":"(one of 1, 2)"}`,
		`{"type":"number","exclusiveMinimum":0,"maximum":1}`:               `{"type":"number","description":"(above 0; at most 1)","maximum":1}`,
		`{"type":"number","multipleOf":0.01}`:                              `{"type":"number","description":"(a multiple of 0.01)"}`,
		`{"type":"integer","minimum":1,"maximum":9223372036854775807}`:     `{"type":"integer","description":"(1 to 9223372036854775807)","minimum":1}`,
		`{"type":"integer","default":9007199254740993,"examples":[-1e17]}`: `{"type":"integer","description":"(default 9007199254740993)"}`,
		`{"type":"string","pattern":"^\\p{L}+$"}`:                          `{"type":"string","description":"(matches ^\\p{L}+$)"}`,
		`{"type":"integer","not":{"const":0}}`:                             `{"type":"integer","description":"(not 0)"}`,
		`{"type":"array","items":{"type":"number","exclusiveMaximum":1}}`:  `{"type":"array","items":{"type":"number","description":"(below 1)"}}`,
		`{"$defs":{"A":{"properties":{"enum":{"enum":[1]}}}}}`:             `{"$defs":{"A":{"properties":{"enum":{"description":"(one of 1)"}}}}}`,
		`{"default":1,"anyOf":[{"enum":[1,2]},{"type":"null"}]}`:           `{"description":"(one of 1, 2; default 1)","default":1,"anyOf":[{},{"type":"null"}]}`,

		// Their neighbours stay.
		`{"type":"string","enum":["1"]}`:                `{"type":"string","enum":["1"]}`,
		`{"type":"integer","multipleOf":5}`:             `{"type":"integer","description":"(a multiple of 5)","multipleOf":5}`,
		`{"type":"integer","maximum":9007199254740991}`: `{"type":"integer","description":"(at most 9007199254740991)","maximum":9007199254740991}`,
		`{"not":{"enum":[1]}}`:                          `{"not":{"enum":[1]}}`,
	} {
		got := Input(json.RawMessage(enforced))
		if string(got) != want {
			t.Errorf("%s\n got %s\nwant %s", enforced, got, want)
		}
		if again := Input(got); string(again) != string(got) {
			t.Errorf("publishing %s again gives %s", got, again)
		}
	}
}

func TestNotes(t *testing.T) {
	const limit = `"minimum":1,"maximum":50,"default":10`
	for _, c := range []struct{ description, rules, want string }{
		{"The most books.", limit, " (1 to 50; default 10)"},
		{"From 1 to 50. Defaults to 10.", limit, ""},
		{"1-50.", limit, " (default 10)"},
		{"At most 50; the default is 100.", limit, " (at least 1; default 10)"},
		{"Of the top 500 in 2010.", limit, " (1 to 50; default 10)"},
		{"Level 1 is the root.", `"minimum":1`, " (at least 1)"},
		{"How many to return; defaults to 100.", `"maximum":100,"default":100`, " (at most 100)"},
		{"Days to look back, 1 for today.", `"minimum":1,"maximum":90`, " (1 to 90)"},
		{"The default branch, or another such as dev.", `"default":"dev"`, ` (default "dev")`},
		{"The order (default: created_at).", `"default":"created_at"`, ""},
		{"Up to 10,000 characters.", `"maxLength":10000`, ""},
		{"Between -5 and 5.", `"minimum":-5,"maximum":5`, ""},
		{"From 0 to 1.", `"exclusiveMinimum":0,"maximum":1`, " (above 0)"},
		{"A name.", `"minLength":1`, " (not empty)"},
		{"A code.", `"minLength":3,"maxLength":3`, " (exactly 3 characters)"},
		{"Tags.", `"minItems":0,"maxItems":1,"uniqueItems":true`, " (at most 1 item; no duplicates)"},
		{"Speed.\n- \"a\": Fast.", `"enum":["a","b"],"default":"b"`, "\n(default \"b\")"},
		{"Level.\n- 1: Low.\n- 2: High.", `"enum":[1,2]`, ""},
		{"The day.", `"format":"date"`, " (YYYY-MM-DD)"},
		{"The day, as yyyy-mm-dd.", `"format":"date"`, ""},
		{"A file.", `"contentEncoding":"base64"`, " (base64)"},
		{"A code.", `"pattern":"^BK-[0-9]+$","examples":["BK-204"]`, ` (matches ^BK-[0-9]+$; such as "BK-204")`},
		{"A code like BK-204.", `"pattern":"^BK-[0-9]+$","examples":["BK-204"]`, ` (matches ^BK-[0-9]+$)`},
		{"A title.", `"maxLength":9,"examples":["Dune"]`, " (at most 9 characters)"},
	} {
		published := Input(json.RawMessage(`{"description":` + jsonschema.NewString(c.description).JSON() + "," + c.rules + "}"))
		tree, _ := jsonschema.Parse(published)
		if got := tree.Get("description").Text; got != c.description+c.want {
			t.Errorf("%s: got %q, want %q", c.rules, got, c.description+c.want)
		}
		if again := Input(published); string(again) != string(published) {
			t.Errorf("publishing %s again gives %s", published, again)
		}
	}
}

func TestAnObjectIsOpenedIfNullIsNotTheSameAsAbsent(t *testing.T) {
	const nullable = `{"anyOf":[{"type":"string"},{"type":"null"}]}`
	for members, isOpened := range map[string]bool{
		`"properties":{"a":` + nullable + `}`:                  true,
		`"properties":{"a":{"description":"Any JSON value."}}`: true,
		`"properties":{"a":` + nullable + `},"required":["a"]`: false,
		`"properties":{"a":{"type":"string"}}`:                 false,
	} {
		enforced := `{"type":"object",` + members + `,"additionalProperties":false}`
		published := Input(json.RawMessage(enforced))
		if tree, _ := jsonschema.Parse(published); tree.Get("additionalProperties").IsFalse() == isOpened {
			t.Errorf("%s is published as %s", enforced, published)
		}
		if restored := Restore(published); string(restored) != enforced {
			t.Errorf("%s is restored as %s", enforced, restored)
		}
	}
}

func TestOutput(t *testing.T) {
	const (
		contract = `{"type":"object","properties":{"id":{"type":"integer"},"age":{"type":"integer"},"level":{"type":"integer","enum":[1]},` +
			`"at":{"type":"string","format":"date-time"},"format":{"type":"string","format":"email"}}}`
		published = `{"type":"object","properties":{"id":{"anyOf":[{"type":"integer"},{"type":"string"}]},"age":{"type":"integer"},"level":{"type":"integer","enum":[1]},` +
			`"at":{"type":"string","format":"date-time"},"format":{"type":"string"}},"description":"Huge integers are quoted."}`
	)
	got := Output(json.RawMessage(contract), map[string]bool{"/properties/id": true, "/properties/level": true})
	if string(got) != published {
		t.Errorf("got  %s\nwant %s", got, published)
	}
	if restored, want := Restore(got), Output(json.RawMessage(contract), nil); string(restored) != string(want) {
		t.Errorf("restored %s\nwant     %s", restored, want)
	}
	const foreign = `{"properties":{"id":{"anyOf":[{"type":"integer"},{"type":"string"}]}}}`
	if restored := Restore(json.RawMessage(foreign)); string(restored) != foreign {
		t.Errorf("another server's union became %s", restored)
	}
}
