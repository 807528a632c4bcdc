package handwritten_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/handwritten"
)

// caller returns a function that gives the arguments as the tool gets them, or else the problems.
func caller(schema string, repair codec.Repair) func(args string) (string, bool) {
	decode := handwritten.Decoder(schema, `{}`).Decode
	return func(args string) (string, bool) {
		var got json.RawMessage
		problems := decode([]byte(args), codec.Options{Repair: repair}, func(d *codec.Decoder) { codec.Raw(d, &got) })
		if problems == nil {
			return string(got), true
		}
		var lines []string
		for _, p := range problems.List {
			lines = append(lines, fmt.Sprintf("%s [%s] %s", p.Path, p.Code, p.Message))
		}
		if problems.More > 0 {
			lines = append(lines, fmt.Sprint(problems.More, " more"))
		}
		return strings.Join(lines, "\n"), false
	}
}

func property(schema string) string { return `{"type":"object","properties":{"v":` + schema + `}}` }

const (
	shapes = `{"oneOf":[
		{"type":"object","properties":{"kind":{"const":"circle"},"r":{"type":"number","default":1}},"required":["kind"],"additionalProperties":false},
		{"type":"object","properties":{"kind":{"const":"square"},"side":{"type":"integer"}},"required":["kind","side"]}]}`
	oneKey = `{"type":"object","properties":{"id":{"type":"integer"},"name":{"type":"string","default":"x"}},"oneOf":[{"required":["id"]},{"required":["name"]}]}`
	login  = `{"type":"object","properties":{"pin":{"$ref":"#/$defs/pin"},"n":{"type":"integer"}},"$defs":{"pin":{"type":"string","minLength":6,"writeOnly":true}},"additionalProperties":false}`
)

func TestReplies(t *testing.T) {
	for _, c := range []struct{ schema, args, want string }{
		{property(`{"type":["integer","null"]}`), `{"v":"5"}`, `{"v":5}`},
		{property(`{"type":["integer","null"]}`), `{"v":null}`, `{"v":null}`},
		{property(`{"type":["integer","string"]}`), `{"v":"5"}`, `{"v":"5"}`},
		{property(`{"type":["integer","string"]}`), `{"v":true}`, `/v [type] must be a string, or an integer; got true`},
		{property(`{"type":["integer","string"]}`), `{"v":null}`, `{}`},
		{property(`{"anyOf":[{"type":"array","items":{"type":"integer"}},{"type":"null"}]}`), `{"v":"[1,\"2\"]"}`, `{"v":[1,2]}`},
		{property(`{"anyOf":[{"type":"string"},{"type":"array","items":{"type":"string"}}]}`), `{"v":{}}`, `/v [type] must be a string, or an array of strings; got {}`},
		{property(`{"anyOf":[{"type":"string","format":"date"},{"enum":["today"]}]}`), `{"v":"2027-02-30"}`, `or one of "today"; got "2027-02-30"`},
		{property(`{"anyOf":[{"minLength":3},{"type":"string","pattern":"^b"}]}`), `{"v":"a"}`, `/v [anyOf] must be valid under {"minLength":3}, or a string that matches ^b; got "a"`},
		{property(`{"type":"integer","default":3}`), `{"v":""}`, `{"v":3}`},
		{property(`{"type":"object","default":{},"properties":{"a":{"default":1}}}`), `{}`, `{"v":{"a":1}}`},
		{property(`{"type":"number"}`), `{"v":1e9999999}`, `/v [invalid] must have at most 1000 digits; got 1e9999999`},
		{property(`{"enum":[[1]]}`), `{"v":[1e9999999]}`, `/v/0 [invalid] must have at most 1000 digits`},
		{property(`{"const":true}`), `{"v":false}`, `/v [const] must be true; got false`},
		{property(`{"pattern":"^\\s$"}`), `{"v":"\u00a0"}`, "{\"v\":\"\u00a0\"}"},
		{property(`{"allOf":[{"pattern":"a"},{"pattern":"b"}]}`), `{"v":"a"}`, `/v [pattern] must match b; got "a"`},
		{property(`{"not":{"enum":["root","admin"]}}`), `{"v":"root"}`, `/v [not] must not be one of "root", "admin"; got "root"`},
		{property(`{"contains":{"const":1}}`), `{"v":[2]}`, `/v [contains] must have at least 1 of its items be 1`},
		{property(`{"prefixItems":[{"type":"integer"},{"type":"boolean"}],"items":false}`), `{"v":["1","true",3]}`, `/v/2 [type] must be left out; got 3`},
		{property(`{"propertyNames":{"enum":["a"]}}`), `{"v":{"b":1}}`, `/v/b [propertyNames] bad key: must be "a"`},
		{property(shapes), `{"v":{"kind":"circle"}}`, `{"v":{"kind":"circle","r":1}}`},
		{property(shapes), `{"v":"{\"kind\":\"Square\",\"side\":\"2\"}"}`, `{"v":{"kind":"square","side":2}}`},
		{property(shapes), `{"v":{"kind":"square"}}`, `/v/side [required] missing; must be an integer`},
		{property(shapes), `{"v":{"kind":"sqare"}}`, `/v/kind [enum] must be one of "circle", "square"; got "sqare"; did you mean "square"?`},
		{property(shapes), `{"v":{}}`, `/v/kind [required] missing; must be one of "circle", "square"`},
		{property(`{"items":{"contains":{"const":1}}}`), `{"v":[[2],[1]]}`, `/v/0 [contains] must have at least 1 of its items be 1`},
		{oneKey, `{"id":1}`, `{"id":1,"name":"x"}`},
		{oneKey, `{"id":"a","name":"b"}`, " [oneOf] must have exactly one of: \"id\", or \"name\"\n/id [type] must be an integer; got \"a\""},
		{oneKey, `{"id":1,"id":2,"z":1,"z":1}`, "/z [duplicate] must be given only once\n/id [duplicate] must be given only once"},
		{`{"type":"object","dependentRequired":{"a":["b"]}}`, `{"a":1}`, `/b [dependentRequired] missing; since "a" is given, it must be any JSON value`},
		{`{"type":"object","allOf":[{"properties":{"size":{}}}],"unevaluatedProperties":false}`, `{"sise":1}`, `/sise [unknown] unknown argument; did you mean "size"?`},
		{`{"type":"object","patternProperties":{"^x":{"type":"integer"}},"additionalProperties":false}`, `{"x1":"1","task_progress":"a"}`, `{"x1":1}`},
		{`{"$schema":"http://json-schema.org/draft-04/schema#","type":"object","properties":{"v":{"minimum":1,"exclusiveMinimum":true}}}`, `{"v":1}`, `/v [exclusiveMinimum] must be greater than 1; got 1`},
		{login, `{"pin":"4242","n":{"pin":"4242"},"pon":"4242"}`, "/pon [unknown] unknown argument; the known ones are \"pin\", \"n\"\n/pin [minLength] must have at least 6 characters; got a string (not shown)\n/n [type] must be an integer; got an object (not shown)"},
		{property(`{"items":{"type":"string"}}`), `{"v":[` + strings.Repeat("true,", 99) + `true]}`, "/v/19 [type] must be a string; got true\n80 more"},
		{
			`{"type":"object","anyOf":[{"properties":{"v":{"$ref":"#"}}},{"properties":{"v":{"$ref":"#"}}}]}`,
			strings.Repeat(`{"v":`, 60) + `{}` + strings.Repeat(`}`, 60), "they nest too many alternatives to check",
		},
	} {
		if got, _ := caller(c.schema, codec.RepairBlanks)(c.args); !strings.Contains(got, c.want) || c.want[0] == '{' && got != c.want {
			t.Errorf("%s\nwith %.200s\ngot  %s\nwant %s", c.schema, c.args, got, c.want)
		}
	}
}

func TestKeysThatNothingReads(t *testing.T) {
	const (
		row     = `{"type":"object","properties":{"id":{"type":"integer"}}}`
		goTypes = `{"type":"object","properties":{"dry_run":{"type":"boolean"},"where":{"type":"string"},"spare":{"type":"string"},
			"rows":{"type":"array","items":` + row + `},"by_name":{"type":"object","additionalProperties":` + row + `},"extra":{}}}`
		properties = `"properties":{"dry_run":{"type":"boolean"},"where":{"type":"string"},"extra":{"type":"object"},
			"rows":{"items":{"properties":{"id":{}}}},"by_name":{"additionalProperties":{"properties":{"id":{}}}}}`
	)
	for _, c := range []struct{ more, args, want string }{
		{``, `{"dryRun":true,"wher":"id=1"}`, "2 problems.\n- dryRun: unknown argument; did you mean \"dry_run\"?\n- wher: unknown argument; did you mean \"where\"?"},
		{``, `{"rows":[{"Id":1}]}`, "1 problem.\n- rows[0].Id: unknown field; did you mean \"id\"?"},
		{``, `{"by_name":{"a":{"x":1}}}`, "1 problem.\n- by_name.a.x: unknown field; the known ones are \"id\""},
		{``, `{"extra":{"any":{"key":1}},"spare":"a field reads this","task_progress":"x"}`, ""},
		{`,"additionalProperties":true`, `{"other":1}`, ""},
		{`,"allOf":[{"unevaluatedProperties":{}}]`, `{"other":1}`, ""},
		{`,"additionalProperties":true`, `{"rows":[{"x":1}]}`, "1 problem.\n- rows[0].x: unknown field; the known ones are \"id\""},
	} {
		decode := handwritten.Decoder(`{"type":"object",`+properties+c.more+`}`, goTypes).Decode
		got := ""
		if problems := decode([]byte(c.args), codec.Options{Repair: codec.RepairValues}, readByRules); problems != nil {
			got = strings.TrimPrefix(problems.Text("t"), "Invalid arguments for t: ")
		}
		if got != c.want {
			t.Errorf("%s with %s\ngot  %s\nwant %s", c.more, c.args, got, c.want)
		}
	}
}

// readByRules reads a struct, and passes over the value of each field.
func readByRules(d *codec.Decoder) {
	for d.Object(); d.Next(); {
		d.Skip()
	}
}

func TestLargeArguments(t *testing.T) {
	many := func(n int, item string) string { return strings.Repeat(item+",", n-1) + item }
	const tree = `{"type":"object","oneOf":[
		{"properties":{"kind":{"const":"and"},"of":{"items":{"$ref":"#"}}},"required":["kind"]},
		{"properties":{"kind":{"const":"or"},"of":{"items":{"$ref":"#"}}},"required":["kind"]}]}`
	for _, c := range []struct {
		schema, args string
		valid        bool
		maxReserved  int
	}{
		{property(`{"items":{"contains":{"const":1}}}`), `{"v":[` + many(10_000, `[1]`) + `]}`, true, 10 << 20},
		{property(`{"items":{"required":["a"]}}`), `{"v":[` + many(20_000, `{}`) + `]}`, false, 32 << 10},
		{tree, strings.Repeat(`{"of":[`, 48) + many(1000, `{"kind":"or"}`) + strings.Repeat(`],"kind":"and"}`, 48), true, 2 << 20},
	} {
		reserved := 0
		opts := codec.Options{Budget: budget(func(n int) bool { reserved += n; return true })}
		problems := handwritten.Decoder(c.schema, `{}`).Decode([]byte(c.args), opts, (*codec.Decoder).Check)
		if (problems == nil) != c.valid || reserved > c.maxReserved || c.valid && reserved < len(c.args) {
			t.Errorf("%s: reserved %d bytes, and got %.200v", c.schema, reserved, fmt.Sprint(problems))
		}
	}
}

type random struct{ *rand.Rand }

func (r random) pick(choices ...string) string { return choices[r.IntN(len(choices))] }

func (r random) several(n int, one func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = one(i)
	}
	return strings.Join(parts, ",")
}

func (r random) value(depth int) string {
	switch choice := r.IntN(4); {
	case depth > 0 && choice == 0:
		return "[" + r.several(r.IntN(3), func(int) string { return r.value(depth - 1) }) + "]"
	case depth > 0 && choice == 1:
		return r.object(depth)
	}
	return r.pick(`"a"`, `"A"`, `"ab"`, `"1"`, `""`, `"[]"`, `1`, `1.0`, `2.5`, `0`, `true`, `null`)
}

func (r random) object(depth int) string {
	first := r.IntN(3)
	return "{" + r.several(r.IntN(4), func(i int) string { return fmt.Sprintf(`"%c":%s`, 'a'+(first+i)%3, r.value(depth-1)) }) + "}"
}

// keywords has a % wherever a schema goes, and a # for a value.
var keywords = []string{
	`"properties":{"a":%,"b":%}`, `"required":["a"]`, `"additionalProperties":%`, `"patternProperties":{"b|c":%}`, `"anyOf":[%,%]`,
	`"oneOf":[%,%]`, `"allOf":[%,%]`, `"not":%`, `"if":%,"then":%,"else":%`, `"dependentRequired":{"a":["c"]}`, `"dependentSchemas":{"b":%}`,
	`"unevaluatedProperties":%`, `"propertyNames":%`, `"maxProperties":1`,
	`"items":%`, `"prefixItems":[%]`, `"contains":%`, `"unevaluatedItems":%`, `"uniqueItems":true`, `"minItems":1`,
	`"const":#`, `"enum":[#,"b"]`, `"minimum":1`, `"multipleOf":2`, `"pattern":"^a"`, `"maxLength":1`,
}

func (r random) schema(depth int, types string) string {
	if types == "" && (depth == 0 || r.IntN(8) == 0) {
		return r.pick(`true`, `false`, `{"type":"string"}`, `{"type":["integer","null"]}`, `{"const":"a"}`, `{"required":["b"]}`)
	}
	parts, choices := []string{types}, keywords[:14]
	if types == "" {
		choices = keywords
		parts[0] = r.pick(`"title":""`, `"title":""`, `"type":"object"`, `"type":"array"`, `"type":"string"`, `"type":["number","array"]`)
	}
	for _, i := range r.Perm(len(choices))[:1+r.IntN(3)] {
		var part strings.Builder
		for _, c := range choices[i] {
			switch c {
			case '%':
				part.WriteString(r.schema(depth-1, ""))
			case '#':
				part.WriteString(r.value(1))
			default:
				part.WriteRune(c)
			}
		}
		parts = append(parts, part.String())
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// The verdict is the validator's own, and repair leaves alone what is valid and yields only what is.
func TestVerdicts(t *testing.T) {
	r, accepted := random{rand.New(rand.NewPCG(1, 2))}, 0
	const schemas, calls = 150, 30
	for range schemas {
		schema := r.schema(3, `"type":"object"`)
		tree, _ := jsonschema.Parse([]byte(schema))
		file, faults := validator.Compile(tree)
		if faults != nil {
			t.Fatal(schema, faults)
		}
		isValid := func(args string) bool {
			var value any
			return json.Unmarshal([]byte(args), &value) == nil && file.Validate(file.Root, value) == nil
		}
		strict, lenient := caller(schema, codec.Strict), caller(schema, codec.RepairBlanks)
		for range calls {
			args := r.object(3)
			got, ok := strict(args)
			repaired, repairable := lenient(args)
			if ok != isValid(args) || ok && repaired != got || repairable && !isValid(repaired) {
				t.Fatalf("%s\nwith %s, valid: %t\nstrictly: %s\nrepaired: %s", schema, args, isValid(args), got, repaired)
			}
			if ok {
				accepted++
			}
		}
	}
	if accepted < schemas*calls/10 || accepted > schemas*calls*9/10 {
		t.Errorf("%d of %d calls were valid, so one verdict was barely tried", accepted, schemas*calls)
	}
}

type budget func(bytes int) bool

func (b budget) Reserve(bytes int) bool { return b(bytes) }
