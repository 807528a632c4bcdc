package openapi

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/rest"
)

// convert returns the tool for POST /a/{id}, in a document that also has the lines in others.
func convert(t *testing.T, operation, others string) (*Tool, error) {
	t.Helper()
	const id = `[{name: id, in: path, schema: {type: integer}}]`
	doc, err := Parse(fmt.Appendf(nil, "openapi: 3.0.3\npaths: {'/a/{id}': {parameters: %s, post: {%s}}}\n%s", id, operation, others))
	if err != nil {
		t.Fatal(err)
	}
	return doc.Tool(doc.Operations[0])
}

func jsonBody(schema string) string {
	return "requestBody: {required: true, content: {application/json: {schema: " + schema + "}}}"
}

func TestSchemas(t *testing.T) {
	for written, want := range map[string]string{
		`{type: string, enum: [1, true, no, 007, 2026-01-02]}`:      `{"type":"string","enum":["1","true","no","007","2026-01-02"]}`,
		`{type: string, nullable: true, enum: [a, null]}`:           `{"anyOf":[{"type":"string","enum":["a"]},{"type":"null"}]}`,
		`{type: [string, null]}`:                                    `{"anyOf":[{"type":"string"},{"type":"null"}]}`,
		`{type: integer, format: int32, maximum: 0x10, default: 3}`: `{"description":"The API's default is 3.","type":"integer","maximum":16}`,
		`{type: number, minimum: 0.10, exclusiveMinimum: true}`:     `{"type":"number","exclusiveMinimum":0.10}`,
		`{type: string, format: byte, xml: {}, x-a: 1}`:             `{"type":"string","contentEncoding":"base64"}`,
		`{type: array, example: [1]}`:                               `{"type":"array","items":{}}`,
		`{<<: {type: string, maxLength: 1}, maxLength: 2}`:          `{"type":"string","maxLength":2}`,
		`{properties: {default: {type: string}, readOnly: {}}}`:     `{"type":"object","properties":{"default":{"type":"string"},"readOnly":{}}}`,

		`{properties: {id: {anyOf: [{readOnly: true}, {type: "null"}]}}}`:   `{"type":"object","properties":{}}`,
		`{allOf: [{properties: {id: {readOnly: true}}}, {required: [id]}]}`: `{"allOf":[{"type":"object","properties":{}},{}]}`,
	} {
		tool, err := convert(t, jsonBody("{properties: {value: "+written+"}}"), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := tool.Input.Get("properties").Get("value").JSON(); got != want {
			t.Errorf("%s became\n%s\nnot\n%s", written, got, want)
		}
	}
}

func TestAnotherPartCanMakeABasesPropertyReadOnly(t *testing.T) {
	tool, err := convert(t, jsonBody(`{properties: {
		own: {allOf: [{$ref: "#/base"}, {properties: {key: {readOnly: true}}}]}, other: {$ref: "#/base"}}}`),
		"base: {required: [key], properties: {key: {}, n: {}}}")
	if err != nil {
		t.Fatal(err)
	}
	own, base := tool.Input.Get("properties").Get("own").JSON(), tool.Input.Get("$defs").Get("base").JSON()
	if own != `{"allOf":[{"type":"object","properties":{"n":{}}},{"type":"object","properties":{}}]}` ||
		base != `{"type":"object","required":["key"],"properties":{"key":{},"n":{}}}` {
		t.Errorf("got %s and %s", own, base)
	}
}

func TestAKeyThatIsOnlyAParameterIsASecret(t *testing.T) {
	const operation = "parameters: [{name: X-Api-Key, in: header}]"
	tool, err := convert(t, operation, "")
	if err != nil || !tool.Input.Get("properties").Get("X-Api-Key").Get("writeOnly").IsTrue() || !strings.Contains(fmt.Sprint(tool.Notes), "declare an apiKey security scheme") {
		t.Errorf("got %+v, %v", tool, err)
	}
	tool, err = convert(t, operation, "components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Api-Key}}}")
	if err != nil || tool.Notes != nil || !tool.Input.Get("properties").Get("X-Api-Key").Missing() {
		t.Errorf("after the remedy, got %+v, %v", tool, err)
	}
}

func TestWhichBodiesAreFlattened(t *testing.T) {
	optional := func(schema string) string { return strings.Replace(jsonBody(schema), "true", "false", 1) }
	for operation, want := range map[string]string{
		jsonBody(`{properties: {a: {}}, required: [a]}`):                      "id a",
		jsonBody(`{properties: {a: {}}, nullable: true}`):                     "id a",
		jsonBody(`{allOf: [{properties: {a: {}}}, {properties: {b: {}}}]}`):   "id a b",
		optional(`{properties: {a: {}}}`):                                     "id a",
		optional(`{properties: {a: {}}, required: [a]}`):                      "id body",
		jsonBody(`{properties: {id: {}}}`):                                    "id body",
		jsonBody(`{properties: {"@type": {}}}`):                               "id body",
		jsonBody(`{properties: {a: {}}, additionalProperties: true}`):         "id body",
		jsonBody(`{properties: {a: {}}, anyOf: [{required: [a]}]}`):           "id body",
		jsonBody(`{type: object}`):                                            "id body",
		jsonBody(`{type: array}`) + `, parameters: [{name: body, in: query}]`: "id body request_body",
	} {
		tool, err := convert(t, operation, "")
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, m := range tool.Input.Get("properties").Members {
			names = append(names, m.Key)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s has the arguments %q, not %q", operation, got, want)
		}
	}
}

func TestFormFields(t *testing.T) {
	tool, err := convert(t, `requestBody: {content: {application/x-www-form-urlencoded: {
		schema: {properties: {plain: {type: string}, address: {type: object}, meta: {type: object}, ids: {items: {type: integer}}}},
		encoding: {meta: {style: deepObject}, ids: {explode: false}}}}}`, "")
	want := []rest.Param{{Name: "address", Style: rest.JSON}, {Name: "meta", Style: rest.DeepObject}, {Name: "ids"}}
	if err != nil || !reflect.DeepEqual(tool.Request.Body.Fields, want) {
		t.Errorf("got %+v, %v", tool, err)
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	const others = "components: {securitySchemes: {old: {type: http, scheme: digest}}}\nx-loop: {$ref: '#/x-loop'}"
	for operation, want := range map[string]string{
		jsonBody(`{$ref: "pet.yaml#/Pet"}`):                                   `a value is not checked, because the $ref "pet.yaml#/Pet" leads out of the document, and is never fetched`,
		jsonBody(`{$ref: "#/gone"}`):                                          `a value is not checked, because the $ref "#/gone" leads nowhere`,
		`parameters: [{$ref: "https://example.com/p"}]`:                       `error: a parameter is unknown, because the $ref "https://example.com/p" leads out`,
		`requestBody: {$ref: "#/x-loop"}`:                                     `error: its body is unknown, because the $ref "#/x-loop" leads to itself`,
		`requestBody: {content: {text/xml: {schema: {type: object}}}}`:        `error: its body is text/xml`,
		`parameters: [{name: s, in: cookie, required: true}]`:                 `error: it needs the cookie parameter "s"`,
		`parameters: [{name: s, in: query, style: matrix}]`:                   `the query parameter "s" is left out: the style "matrix" is not defined there`,
		`parameters: [{name: s, in: query, schema: {items: {type: object}}}]`: `the style "form" cannot write lists or objects inside each other`,
		`parameters: [{name: x-http-method-override, in: header}]`:            `the header "x-http-method-override" is not an argument`,
		`parameters: [{name: X_Forwarded_Host, in: header}]`:                  `the header "X_Forwarded_Host" is not an argument`,
		`parameters: [{name: other, in: path}]`:                               `the path parameter "other" is left out`,
		`security: [{old: []}]`:                                               `the security scheme "old" is left out: it is of the type "http digest"`,
		`callbacks: {done: {}}`:                                               `its callbacks are left out`,
		`servers: [{url: "https://up.example"}]`:                              `it has a server of its own`,
	} {
		tool, err := convert(t, operation, others)
		got := fmt.Sprint("error: ", err)
		if err == nil {
			got = strings.Join(tool.Notes, "\n")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %q, not %q", operation, got, want)
		}
	}
}

func TestOutranks(t *testing.T) {
	for pair, want := range map[string]bool{
		"/u/me /u/{a}":             true,
		"/u/{a}:stop /u/{a}":       true,
		"/u/me/{b} /u/{a}/keys":    true,
		"/u/{a} /u/me":             false,
		"/u/{b} /u/{a}":            false,
		"/u/me/cars /u/{a}/keys":   false,
		"/u/{a}.json /u/{a}.x":     false,
		"/u/{a}/keys /u/me/{kind}": false,
	} {
		if first, second, _ := strings.Cut(pair, " "); outranks(first, second) != want {
			t.Errorf("outranks(%s) is not %v", pair, want)
		}
	}
}

func TestAFinalSlashHidesNoRival(t *testing.T) {
	doc, err := Parse([]byte("openapi: 3.0.3\npaths: {'/u/{a}': {get: {}}, /u/export/: {get: {}}, /u/: {get: {}}}"))
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(doc.rivals(doc.Operations[0])); got != "[/u/export/]" {
		t.Errorf("got %s", got)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	const yaml = "openapi: 3.0\npaths:\n  /a:\n    get:\n      summary: |\n        One\n        two\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(yaml, ""), "\x00") + "\x00"
	for _, text := range []string{
		yaml, "\ufeff" + strings.ReplaceAll(yaml, "\n", "\r\n"), utf16, "---\n" + yaml + "---\n",
		"\ufeff\t{\"openapi\": \"3.1.0\", \"paths\": {\"\\/a\": {\"get\": {\"summary\": \"One\\ntwo\\n\"}}}}",
	} {
		doc, err := Parse([]byte(text))
		if err != nil || len(doc.Operations) != 1 || doc.Operations[0].route() != "GET /a" || doc.Operations[0].Summary != "One\ntwo\n" {
			t.Errorf("%q gave %+v, %v", text, doc, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	aliases := "openapi: 3.0.0\na0: &a0 [1, 2]\n"
	for i := range 40 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for text, want := range map[string]string{
		"openapi: 3.0.0\npaths: {}\npaths: {}":     `line 3: the key "paths" is repeated`,
		"openapi: 3.0.0\na: &a [*a]":               "line 2: the alias *a is inside its own anchor",
		"openapi: 3.0.0\n---\nopenapi: 3.0.0":      "more than one YAML document",
		"openapi: 3.0.0\npaths:\n\t/a: {}":         "line 3",
		"{\"openapi\": \"3.0.0\",\n\"paths\": {]}": "line 2: invalid character ']'",
		"openapi: 3.2.0":                           `version "3.2.0"`,
		aliases:                                    "aliases stand for more than",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q gave %v, not %q", text, err, want)
		}
	}
	for _, text := range []string{"", `{"tools": [{"name": "openapi"}]}`, "event: message\ndata: {]"} {
		if _, err := Parse([]byte(text)); !errors.Is(err, ErrNotOpenAPI) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
