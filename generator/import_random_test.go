package generator_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/internal/gocmd"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
)

var (
	importSeed  = flag.Uint64("import.seed", 1, "the seed of TestImportRandomSchemas")
	importCount = flag.Int("import.tools", 150, "how many tools it makes")
)

// The Go that import writes for any schema must generate, compile and accept the same calls, unless
// import reported that it left something out.
func TestImportRandomSchemas(t *testing.T) {
	t.Parallel()
	g, source, module := schemaMaker{rand.New(rand.NewPCG(*importSeed, 0))}, contract.New(contract.Server{}), t.TempDir()
	for i := range *importCount {
		tool := contract.Tool{Name: fmt.Sprintf("t%04d", i), Description: "Does it.", InputSchema: g.root()}
		if g.chance(3) {
			tool.OutputSchema = g.root()
		}
		source.Tools = append(source.Tools, tool)
	}
	served := must(generator.Import(source, generator.ImportConfig{Dir: filepath.Join(module, "tools")}))
	client := must(generator.Import(source, generator.ImportConfig{Dir: filepath.Join(module, "client"), Client: true}))
	for _, err := range []error{writeModule(module), served.Write(), client.Write()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	result := must(generator.Generate(t.Context(), generator.Config{Dir: module}, "./tools"))
	for _, d := range result.Diagnostics {
		t.Errorf("%s\n%s", d, strings.Split(string(must(os.ReadFile(d.Pos.Filename))), "\n")[d.Pos.Line-1])
	}
	if result.Failed() {
		return
	}
	must(result.Write(t.Context()))
	if _, err := (gocmd.Go{Dir: module}).Run(t.Context(), "build", "./..."); err != nil {
		t.Error(err)
	}

	notes, verdicts := strings.Join(served.Notes, "\n"), map[bool]int{}
	for i, got := range must(contract.Parse(result.Packages[0].Contract())).Tools {
		want := source.Tools[i]
		if strings.Contains(notes, fmt.Sprintf("%q: in its input", want.Name)) {
			continue
		}
		for _, change := range contract.Compare(&contract.Contract{Tools: []contract.Tool{want}}, &contract.Contract{Tools: []contract.Tool{got}}) {
			if change.Part == "output" && change.Impact == contract.Breaking && !strings.Contains(notes, fmt.Sprintf("%q: in its output", want.Name)) {
				t.Errorf("%s\n%s\n%s", change, want.OutputSchema, must(json.Marshal(got.OutputSchema)))
			}
			if change.Keyword == "default" && change.Part == "input" && change.Path != "" && string(change.Old) != "null" && change.Old != nil {
				t.Errorf("%s\n%s\n%s", change, want.InputSchema, must(json.Marshal(got.InputSchema)))
			}
		}
		root, before, now := decoded(want.InputSchema).(node), validatorFor(want.InputSchema), validatorFor(got.InputSchema)
		for range 100 {
			call := g.instance(root, root, 0)
			if before(call) != now(call) {
				t.Errorf("%s: %s is valid under just one of\n%s\n%s", want.Name, must(json.Marshal(call)), want.InputSchema, must(json.Marshal(got.InputSchema)))
				break
			}
			verdicts[before(call)]++
		}
	}
	if min(verdicts[true], verdicts[false]) < 10**importCount {
		t.Errorf("only %d valid and %d invalid calls were compared", verdicts[true], verdicts[false])
	}
}

func decoded(text []byte) any {
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	v := new(any)
	return *must(v, dec.Decode(v))
}

func validatorFor(schema []byte) func(any) bool {
	compiled, faults := validator.Compile(must(jsonschema.Parse(schema)))
	if faults != nil {
		panic(faults[0].Message)
	}
	return func(v any) bool { return compiled.Validate(compiled.Root, v) == nil }
}

// schemaMaker makes schemas, some with mistakes, and values that are valid or nearly valid.
type schemaMaker struct{ *rand.Rand }

// For each type, the keywords to choose from, and values at and near their limits.
var (
	someRules = map[string][]string{
		"string": {
			`"minLength":1`, `"minLength":3`, `"maxLength":2`, `"maxLength":0`, `"pattern":"^a"`, `"pattern":"b,c=d"`, `"pattern":""`, `"enum":["a","ab",""]`, `"enum":["a,b"]`,
			`"enum":["a",null,"a"]`, `"enum":[]`, `"const":"a"`, `"format":"date"`, `"format":"date-time"`, `"format":"email"`, `"format":"odd"`, `"contentEncoding":"base64"`,
			`"default":"a"`, `"default":""`, `"default":" a"`, `"default":"[1]"`, `"default":"2027-01-02"`, `"examples":["ab"]`,
		},
		"integer": {
			`"minimum":0`, `"minimum":2`, `"minimum":0.5`, `"maximum":1`, `"maximum":1e3`, `"maximum":1e30`, `"minimum":-1e30`, `"minimum":1e19`, `"exclusiveMinimum":0`,
			`"exclusiveMaximum":1`, `"exclusiveMaximum":9223372036854775808`, `"multipleOf":2`, `"multipleOf":0.5`, `"enum":[1,2]`, `"enum":[1.0,1e1]`, `"const":0`, `"format":"int32"`,
			`"default":2`, `"default":2.0`, `"default":1e19`, `"examples":[1e19]`, `"enum":[1,1e19]`,
		},
		"number": {
			`"minimum":0`, `"minimum":2`, `"maximum":1.5`, `"maximum":1.7976931348623157e308`, `"exclusiveMinimum":1.5`, `"exclusiveMaximum":2`, `"multipleOf":0.5`,
			`"multipleOf":0.0010000000000000000208`, `"enum":[1,1.5]`, `"enum":[9007199254740993]`, `"default":1.50`, `"default":1e400`,
		},
		"boolean": {`"default":true`, `"default":false`, `"const":true`, `"enum":[true,false]`},
		"array":   {`"minItems":1`, `"minItems":3`, `"maxItems":2`, `"uniqueItems":true`, `"default":[]`, `"default":["a"]`, `"default":[1]`, `"examples":[["a"]]`, `"contains":{"const":1}`, `"prefixItems":[{"type":"string"}]`},
		"object": {
			`"required":["b"]`, `"required":["c"]`, `"dependentRequired":{"a":["b"]}`, `"patternProperties":{"^a":{"type":"string"}}`, `"propertyNames":{"enum":["a"]}`,
			`"anyOf":[{"required":["a"]},{"required":["b"]}]`, `"not":{"required":["a"]}`, `"if":{"required":["a"]},"then":{"properties":{"b":{"type":"integer"}}}`,
			`"minProperties":1`, `"minProperties":3`, `"maxProperties":1`, `"default":{}`, `"default":{"a":"a"}`, `"examples":[{}]`, `"propertyNames":{"type":"string"}`,
		},
		"": {`"description":"Words."`, `"title":"A, b"`, `"deprecated":true`, `"readOnly":true`, `"default":null`, `"writeOnly":true`, `"x-mcp-header":"H"`, `"not":{"const":"a"}`},
	}
	someValues = map[string][]any{
		"string":  {"", "a", " a", "ab", "abc", "a,b", "b,c=d", "YQ==", "2027-01-02", "2027-01-02T09:00:00Z", "ada@example.com"},
		"integer": decoded([]byte(`[-1,0,1,2,3,10,1000,1001]`)).([]any),
		"number":  decoded([]byte(`[-1,0,1,1.5,1.75,2,9007199254740993]`)).([]any),
		"boolean": {true, false},
		"null":    {nil},
	}
	someTypes = []string{"string", "integer", "number", "boolean", "array", "object"}
)

func (g schemaMaker) chance(oneIn int) bool { return g.IntN(oneIn) == 0 }

func pick[T any](g schemaMaker, list ...T) T { return list[g.IntN(len(list))] }

func (g schemaMaker) root() json.RawMessage {
	root := g.object(0, true)
	shared := g.schema(2, false)
	switch g.IntN(10) {
	case 0, 1:
		g.withRules(root, "object")
	case 2:
		root, shared = g.withRules(node{"type": "object", "$ref": "#/$defs/shared"}, "object"), g.typed("object", 1, false)
	}
	root["$defs"] = node{"shared": shared}
	return must(json.Marshal(root))
}

func (g schemaMaker) schema(depth int, refers bool) (s node) {
	kind := pick(g, someTypes...)
	if depth > 2 {
		kind = pick(g, someTypes[:4]...)
	}
	switch g.IntN(16) {
	case 0:
		s = node{"anyOf": []any{g.typed(kind, depth, refers), node{"type": "null"}}}
	case 1:
		s = g.typed(kind, depth, refers)
		s["type"] = []any{kind, pick(g, "null", "null", someTypes[(slices.Index(someTypes, kind)+1)%4])}
	case 2:
		s = node{pick(g, "anyOf", "oneOf"): []any{g.typed(kind, depth+1, refers), g.typed(pick(g, kind, "string"), depth+1, refers)}}
	case 3:
		s = node{"allOf": []any{g.typed(kind, depth+1, refers), g.withRules(node{}, kind)}}
	case 4:
		var variants []any
		for range 2 {
			variant := g.object(depth+1, refers)
			variant["properties"].(node)["kind"], variant["required"] = node{"const": fmt.Sprintf("k%c%c%c", 'a'+g.IntN(26), 'a'+g.IntN(26), 'a'+g.IntN(26))}, []string{"kind"}
			variants = append(variants, variant)
		}
		s, kind = node{pick(g, "anyOf", "oneOf"): variants}, "object"
	case 5:
		if s = (node{}); refers {
			s["$ref"] = pick(g, "#/$defs/shared", "#/$defs/shared", "#")
		}
	default:
		return g.typed(kind, depth, refers)
	}
	if g.chance(3) {
		g.withRules(s, kind)
	}
	return s
}

func (g schemaMaker) typed(kind string, depth int, refers bool) node {
	s := node{"type": kind}
	switch {
	case kind == "array" && !g.chance(8):
		s["items"] = g.schema(depth+1, refers)
	case kind == "object" && g.chance(3):
		s["additionalProperties"] = g.schema(depth+1, refers)
	case kind == "object":
		s = g.object(depth, refers)
	}
	return g.withRules(s, kind)
}

func (g schemaMaker) object(depth int, refers bool) node {
	properties, required := node{}, []string{}
	for _, name := range []string{"a", "b"}[:1+g.IntN(2)] {
		if properties[name] = g.schema(depth+1, refers); g.chance(3) {
			required = append(required, name)
		}
	}
	return node{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func (g schemaMaker) withRules(s node, kind string) node {
	for range g.IntN(3) {
		maps.Copy(s, decoded([]byte("{"+pick(g, someRules[pick(g, kind, kind, kind, "")]...)+"}")).(node))
	}
	return s
}

func (g schemaMaker) instance(root, s node, depth int) any {
	kind, _ := s["type"].(string)
	if kinds, ok := s["type"].([]any); ok {
		kind = pick(g, kinds...).(string)
	}
	branches, _ := firstOf(s, "anyOf", "oneOf", "allOf").([]any)
	switch {
	case depth > 0 && g.chance(15) || depth > 8:
		kind = ""
	case s["$ref"] == "#":
		return g.instance(root, root, depth+1)
	case s["$ref"] != nil:
		return g.instance(root, root["$defs"].(node)["shared"].(node), depth+1)
	case branches != nil && s["properties"] == nil && s["additionalProperties"] == nil:
		return g.instance(root, pick(g, branches...).(node), depth+1)
	case s["const"] != nil && !g.chance(4):
		return s["const"]
	}
	switch rest, _ := firstOf(s, "items", "additionalProperties").(node); kind {
	case "array":
		items := make([]any, g.IntN(4))
		for i := range items {
			items[i] = g.instance(root, rest, depth+1)
		}
		return items
	case "object":
		object := node{}
		for _, name := range []string{"a", "b", "kind"} {
			if property, _ := s["properties"].(node); property[name] != nil && !g.chance(5) {
				object[name] = g.instance(root, property[name].(node), depth+1)
			} else if rest != nil && g.chance(2) {
				object[name] = g.instance(root, rest, depth+1)
			}
		}
		return object
	case "":
		kind = pick(g, "string", "number", "boolean", "null")
	}
	return pick(g, someValues[kind]...)
}

func firstOf(s node, keywords ...string) any {
	for _, keyword := range keywords {
		if s[keyword] != nil {
			return s[keyword]
		}
	}
	return nil
}
