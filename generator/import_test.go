package generator_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/format"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/internal/gocmd"
)

func TestImportKeepsMeaning(t *testing.T) {
	t.Parallel()
	importAll(t, filepath.Join("testdata", "lists"))
}

func TestImportOthersLists(t *testing.T) {
	dir := os.Getenv("MCPGEN_TOOL_LISTS")
	if dir == "" {
		t.Skip("other people's tool lists are not in this repository; set MCPGEN_TOOL_LISTS to a folder of tools/list results")
	}
	t.Parallel()
	importAll(t, dir)
}

func TestImportDeclaresSharedArgumentsOnce(t *testing.T) {
	source := must(contract.Parse(must(os.ReadFile(filepath.Join("testdata", "lists", "tracker.json")))))
	var code string
	for _, f := range must(generator.Import(source, generator.ImportConfig{Dir: t.TempDir()})).Files {
		code += string(f.Content)
	}
	for text, want := range map[string]int{
		`json:"project"`: 1, "\tProjectArg\n": 6, "//mcp:param project description=The project to leave": 1,
		"runtime.Nullable[string]": 2, "//mcp:output closed": 1, "//mcp:output schemas/": 4,
	} {
		if got := strings.Count(code, text); got != want {
			t.Errorf("%q appears %d times, not %d, in:\n%s", text, got, want, code)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// importAll imports each list in a folder as a server and as a client, generates
// without a warning, compiles, and compares what is served with the list.
func importAll(t *testing.T, dir string) {
	module := t.TempDir()
	lists := must(filepath.Glob(filepath.Join(dir, "*.json")))
	if err := writeModule(module); err != nil || lists == nil {
		t.Fatalf("found %d lists in %s: %v", len(lists), dir, err)
	}
	sources, notes := map[string]*contract.Contract{}, map[string]string{}
	for _, list := range lists {
		name := strings.TrimSuffix(filepath.Base(list), ".json")
		sources[name] = must(contract.Parse(must(os.ReadFile(list))))
		for _, cfg := range []generator.ImportConfig{{Dir: filepath.Join(module, name)}, {Dir: filepath.Join(module, name, "client"), Client: true}} {
			imported := must(generator.Import(sources[name], cfg))
			if err := imported.Write(); err != nil {
				t.Fatal(err)
			}
			notes[name] += strings.Join(imported.Notes, "\n")
			for _, f := range imported.Files {
				if !strings.HasPrefix(f.Path, cfg.Dir) || filepath.Ext(f.Path) == ".go" && !bytes.Equal(f.Content, must(format.Source(f.Content))) {
					t.Errorf("%s is out of place, or gofmt would change it", f.Path)
				}
			}
		}
	}
	result := must(generator.Generate(t.Context(), generator.Config{Dir: module}, "./..."))
	must(result.Write(t.Context()))
	for _, d := range result.Diagnostics {
		t.Error(d)
	}
	if _, err := (gocmd.Go{Dir: module}).Run(t.Context(), "vet", "./..."); err != nil || result.Failed() {
		t.Fatal(err)
	}
	for name, source := range sources {
		served := must(contract.Parse(must(os.ReadFile(filepath.Join(module, name, contract.FileName)))))
		compared := 0
		for _, want := range source.Tools {
			// Skip the tools of which import reported that it left something out.
			if subject := fmt.Sprintf("tool %q: ", want.Name); !strings.Contains(notes[name], subject+"in its input") && !strings.Contains(notes[name], subject+"a directive") {
				compareTool(t, want, served)
				compared++
			}
		}
		for _, c := range contract.Compare(source, served) {
			closesInput := c.Part == "input" && c.Keyword == "additionalProperties"
			if c.Impact == contract.Breaking && !closesInput && !strings.Contains(notes[name], fmt.Sprintf("%s %q", c.Kind, c.Name)) {
				t.Errorf("%s: import broke %s", name, c)
			}
		}
		t.Logf("%s: compared %d of %d tools", name, compared, len(source.Tools))
		if compared < len(source.Tools)/2 || len(served.Tools) != len(source.Tools) || len(served.Prompts) != len(source.Prompts) {
			t.Errorf("%s: too much was lost:\n%s", name, notes[name])
		}
	}
}

func compareTool(t *testing.T, want contract.Tool, served *contract.Contract) {
	i := slices.IndexFunc(served.Tools, func(tool contract.Tool) bool { return tool.Name == want.Name })
	if i < 0 {
		t.Errorf("%q is not served", want.Name)
		return
	}
	got := served.Tools[i]
	if want.Description != "" && !slices.Equal(strings.FieldsFunc(got.Description, isBlank), strings.FieldsFunc(want.Description, isBlank)) {
		t.Errorf("%s is described as %q, not %q", want.Name, got.Description, want.Description)
	}
	if want.Annotations != nil && want.Annotations.ReadOnlyHint != (got.Annotations != nil && got.Annotations.ReadOnlyHint) {
		t.Errorf("%s: readOnlyHint changed", want.Name)
	}
	have, wanted := normalForm(got.InputSchema, false), normalForm(want.InputSchema, true)
	if have != wanted {
		t.Errorf("%s takes\n%s\nnot\n%s", want.Name, have, wanted)
	}
}

func isBlank(r rune) bool { return r <= ' ' || r == '\ufeff' || r == '\u202e' }

type node = map[string]any

// normalForm returns a normal form of a schema, in which equivalent ways to write it are the same.
func normalForm(raw json.RawMessage, closing bool) string {
	var root node
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	if dec.Decode(&root) != nil || root == nil {
		root = node{}
	}
	root["type"] = "object"
	if root["properties"] == nil && root["additionalProperties"] == nil && root["$ref"] == nil || fmt.Sprint(root["properties"], root["additionalProperties"]) == "map[] <nil>" {
		root["additionalProperties"] = false
	}
	plain := normalizer{root, closing}.normalize(root, 0).(node)
	delete(plain, "description")
	return string(must(json.Marshal(plain)))
}

type normalizer struct {
	root    node
	closing bool
}

// maxDepth is how deep a recursive schema is compared.
const maxDepth = 6

func (s normalizer) normalize(schema any, depth int) any {
	n, ok := schema.(node)
	if !ok || depth > maxDepth {
		return schema == false
	}
	n = s.inline(n)
	for _, keyword := range []string{"$schema", "$defs", "definitions", "title", "examples", "discriminator"} {
		delete(n, keyword)
	}
	if properties, _ := n["properties"].(node); len(properties) > 0 {
		if other, _ := n["additionalProperties"].(node); s.closing && len(other) == 0 && n["patternProperties"] == nil {
			n["additionalProperties"] = false
		}
		spelt := node{}
		for name, property := range properties {
			spelt[name] = s.normalize(property, depth+1)
		}
		n["properties"] = spelt
	}
	for _, keyword := range []string{"items", "additionalProperties"} {
		if inner, ok := n[keyword].(node); ok {
			n[keyword] = s.normalize(inner, depth+1)
		}
	}
	if branches, ok := n["anyOf"].([]any); ok {
		var spelt []any
		for _, branch := range branches {
			spelt = append(spelt, s.normalize(branch, depth))
		}
		n["anyOf"] = spelt
	}
	if required, ok := n["required"].([]any); ok {
		n["required"] = slices.SortedFunc(slices.Values(required), func(a, b any) int { return strings.Compare(a.(string), b.(string)) })
	}
	if constant, ok := n["const"]; ok {
		n["enum"] = []any{constant}
		delete(n, "const")
	}
	if text, ok := n["description"].(string); ok {
		n["description"] = strings.Join(strings.Fields(text), " ")
	}
	if n["enum"] != nil || n["anyOf"] != nil {
		delete(n, "type")
	}
	if n["type"] != "string" {
		delete(n, "format")
	}
	for keyword, step := range map[string]int64{"Minimum": 1, "Maximum": -1} {
		if bound, ok := n["exclusive"+keyword].(json.Number); ok && n["type"] == "integer" {
			n[strings.ToLower(keyword)] = must(bound.Int64()) + step
			delete(n, "exclusive"+keyword)
		}
	}
	maps.DeleteFunc(n, func(keyword string, value any) bool {
		return slices.Contains(saysNothing, fmt.Sprint(keyword, " ", value))
	})
	return n
}

var saysNothing = []string{
	"default <nil>", "description ", "description Any JSON value.", "properties map[]", "required []", "items map[]",
	"additionalProperties map[]", "additionalProperties true", "propertyNames map[type:string]",
}

// inline returns a copy of n merged with the target of its reference, and with a flag for whether it allows null.
func (s normalizer) inline(n node) node {
	n = maps.Clone(n)
	var inner any
	if oneOf, ok := n["oneOf"]; ok {
		n["anyOf"] = oneOf
		delete(n, "oneOf")
	}
	anyOf, _ := n["anyOf"].([]any)
	allOf, _ := n["allOf"].([]any)
	types, _ := n["type"].([]any)
	switch ref, _ := n["$ref"].(string); {
	case ref != "":
		inner = s.root
		for _, token := range strings.Split(ref, "/")[1:] {
			inner = inner.(node)[token]
		}
		delete(n, "$ref")
	case len(allOf) == 1:
		inner = allOf[0]
		delete(n, "allOf")
	case len(anyOf) == 2 && fmt.Sprint(anyOf[1]) == "map[type:null]":
		inner, n["orNull"] = anyOf[0], true
		delete(n, "anyOf")
	case n["nullable"] == true:
		n["orNull"] = true
		delete(n, "nullable")
		return n
	case len(types) == 2 && types[1] == "null":
		n["type"], n["orNull"] = types[0], true
		return n
	default:
		return n
	}
	merged := s.inline(inner.(node))
	maps.Copy(merged, n)
	return merged
}
