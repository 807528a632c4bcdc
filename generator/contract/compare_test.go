package contract

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const shop = `{"format":1,"server":{"name":"shop"},
"tools":[{"name":"order","description":"Orders.","annotations":{"readOnlyHint":true,"openWorldHint":false},
 "inputSchema":{"type":"object","required":["lines"],"additionalProperties":false,"properties":{
   "lines":{"type":"array","items":{"required":["sku"],"additionalProperties":false,"properties":{"sku":{"maxLength":9}}}},
   "pay":{"anyOf":[{"required":["by"],"properties":{"by":{"enum":["card"]},"number":{"minLength":12}}},{"required":["by"],"properties":{"by":{"enum":["cash"]}}}]},
   "note":{"enum":["a","b"]}}},
 "outputSchema":{"properties":{"id":{"type":"integer"}}},
 "x-mcpgen":{"aliases":["buy"],"scopes":["read"],"fieldAliases":{"/properties/note":["memo"]},
   "questions":[{"key":"why","optional":true,"schema":{"properties":{"text":{"maxLength":80}}}}]}}],
"resources":[{"uri":"shop://terms","name":"terms","mimeType":"text/plain"}],
"resourceTemplates":[{"uriTemplate":"shop://books{?genre}","name":"books","x-mcpgen":{"inputSchema":{"properties":{"genre":{"maxLength":20}}}}}],
"prompts":[{"name":"pitch","arguments":[{"name":"topic"}],"x-mcpgen":{"inputSchema":{"properties":{"topic":{"maxLength":30}}}}}]}`

func mustParse(t *testing.T, text string) *Contract {
	t.Helper()
	c, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func edited(t *testing.T, text string, edits ...string) string {
	t.Helper()
	for edit := range slices.Chunk(edits, 2) {
		if !strings.Contains(text, edit[0]) {
			t.Fatalf("nothing to replace: %s", edit[0])
		}
		text = strings.ReplaceAll(text, edit[0], edit[1])
	}
	return text
}

func sentences(changes []Change) string {
	var lines []string
	for _, c := range changes {
		lines = append(lines, fmt.Sprintf("%s %s", c.Impact, c))
	}
	return strings.Join(lines, "\n")
}

func TestCompare(t *testing.T) {
	for want, edits := range map[string][]string{
		``: {`"type":"object","required":["lines"]`, `"required":["lines"], "type":"object"`},

		`breaking tool "order", input field "note": syntax changed from none to "netip.Addr"`: {`"scopes":`, `"fieldRules":{"/properties/note":{"syntax":"netip.Addr"}},"scopes":`},
		`safe server: name changed from "shop" to "store"`:                                    {`"shop"`, `"store"`},
		`wording tool "order": description changed from "Orders." to "Buys."`:                 {`Orders.`, `Buys.`},
		"breaking tool \"order\": removed\nsafe tool \"get\": added":                          {`"order"`, `"get"`},

		`safe tool "get": renamed from "order", which still works`: {`"order"`, `"get"`, `["buy"]`, `["buy","order"]`},
		`safe tool "buy": renamed from "order", which still works`: {`"order"`, `"buy"`, `["buy"]`, `["order"]`},
		`breaking tool "order": alias "buy" withdrawn`:             {`["buy"]`, `[]`},
		`safe tool "order": alias "get" added`:                     {`["buy"]`, `["buy","get"]`},

		"safe tool \"order\", input field \"lines[].code\": renamed from \"sku\", which still works\n" +
			`breaking tool "order", input field "lines[].code": maxLength changed from 9 to 8`: {
			`"sku"`, `"code"`, `:9}`, `:8}`, `["memo"]`, `["memo"],"/properties/lines/items/properties/code":["sku"]`,
		},
		`breaking tool "order", input field "note": alias "memo" withdrawn`: {`["memo"]`, `[]`},

		`breaking tool "order", input field "pay(by=card).number": minLength changed from 12 to 13`:                                                {`:12`, `:13`},
		"breaking tool \"order\", input field \"pay(by=cash)\": variant removed\nsafe tool \"order\", input field \"pay(by=gift)\": variant added": {`"cash"`, `"gift"`},
		"breaking tool \"order\", input field \"note\": enum lost \"b\"\nsafe tool \"order\", input field \"note\": enum gained \"c\"":             {`"b"]`, `"c"]`},
		"safe tool \"order\", input field \"lines\": now optional\nbreaking tool \"order\", input field \"note\": now required":                    {`["lines"]`, `["note"]`},
		`breaking tool "order", output field "id": type changed from "integer" to "string"`:                                                        {`"integer"`, `"string"`},
		`breaking tool "order", output: removed`: {`"outputSchema"`, `"was"`},

		`breaking tool "order": readOnlyHint changed from true to false`:  {`"readOnlyHint":true`, `"readOnlyHint":false`},
		`breaking tool "order": openWorldHint changed from false to none`: {`,"openWorldHint":false`, ``},

		`breaking tool "order": now runs only as a task`:                                                   {`"scopes":`, `"task":{"required":true},"scopes":`},
		`safe tool "order": a plain call is now //mcp:task askfirst`:                                       {`"scopes":`, `"task":{"askFirst":true},"scopes":`},
		"breaking tool \"order\": scope \"write\" added\nsafe tool \"order\": scope \"read\" removed":      {`["read"]`, `["write"]`},
		"safe tool \"order\", question \"why\": removed\nbreaking tool \"order\", question \"how\": added": {`"why"`, `"how"`},
		`breaking tool "order", question "why": optional changed from true to false`:                       {`"optional":true,`, ``},
		`breaking tool "order", question "why" field "text": maxLength changed from 80 to 8`:               {`:80`, `:8`},

		"breaking resource \"shop://terms\": removed\nsafe resource \"shop://rules\": added":                      {`//terms`, `//rules`},
		`breaking resource "shop://terms": mimeType changed from "text/plain" to "text/html"`:                     {`text/plain`, `text/html`},
		`wording resource "shop://terms": name changed from "terms" to "rules"`:                                   {`"terms"`, `"rules"`},
		`safe resource template "shop://books{?genre,n}": renamed from "shop://books{?genre}", which still works`: {`{?genre}`, `{?genre,n}`},
		`breaking resource template "shop://books{?genre}", input field "genre": maxLength changed from 20 to 2`:  {`:20`, `:2`},
		`breaking prompt "pitch", input field "topic": maxLength changed from 30 to 3`:                            {`:30`, `:3`},
		"breaking prompt \"pitch\": removed\nsafe prompt \"sell\": added":                                         {`"pitch"`, `"sell"`},
	} {
		if got := sentences(Compare(mustParse(t, shop), mustParse(t, edited(t, shop, edits...)))); got != want {
			t.Errorf("%q:\n got %s\nwant %s", edits, got, want)
		}
	}
}

func TestMergedFieldsBreak(t *testing.T) {
	before, now := withInput(`{"properties":{"a":{},"b":{}}}`), withInput(`{"properties":{"a":{}}}`)
	now.Tools[0].Extra.FieldAliases = map[string][]string{"/properties/a": {"b"}}
	if got := sentences(Compare(before, now)); !strings.Contains(got, `breaking tool "t", input field "a": now stands for both "a" and "b"`) {
		t.Errorf("got %s", got)
	}
}

func TestWhatIsUnknownIsNoChange(t *testing.T) {
	full := mustParse(t, shop)
	listed := edited(t, shop, `"format":1,"server":{"name":"shop"},`, ``, `x-mcpgen`, `unseen`)
	toolsOnly := edited(t, listed, `"resources"`, `"a"`, `"resourceTemplates"`, `"b"`, `"prompts"`, `"c"`)
	for text, unknown := range map[string]int{listed: 1, toolsOnly: 4} {
		partial := mustParse(t, text)
		if got := sentences(append(Compare(full, partial), Compare(partial, full)...)); got != "" {
			t.Errorf("got %s", got)
		}
		if got := Unknown(full, partial); len(got) != unknown {
			t.Errorf("got %q, want %d of them", got, unknown)
		}
	}
	stricter := mustParse(t, edited(t, listed, `{"name":"topic"}`, `{"name":"topic","required":true}`))
	if got, want := sentences(Compare(full, stricter)), `breaking prompt "pitch", input field "topic": now required`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongValuesShowWhereTheyDiffer(t *testing.T) {
	long := strings.Repeat("é", 100)
	changes := Compare(mustParse(t, edited(t, shop, "Orders.", long+"a"+long)), mustParse(t, edited(t, shop, "Orders.", long+"b")))
	want := fmt.Sprintf(`description changed from …%sa%s… to …%[1]sb"`, long[:40], long[:78])
	if len(changes) != 1 || changes[0].Message != want || string(changes[0].New) != `"`+long+`b"` {
		t.Errorf("got %v, want %s", changes, want)
	}
}

func TestTitlesAndHintsAreComparedByWhatHostsMakeOfThem(t *testing.T) {
	tool := func(keys string) *Contract {
		return mustParse(t, `{"tools":[{"name":"order","inputSchema":{"type":"object"},`+keys+`}]}`)
	}
	for keys, want := range map[string]string{
		`"title":"Order"`: ``,
		`"annotations":{"title":"Order","destructiveHint":true,"openWorldHint":true}`: ``,
		`"title":"Buy"`:                 `wording tool "order": title changed from "Order" to "Buy"`,
		`"annotations":{"title":"Buy"}`: `wording tool "order": title changed from "Order" to "Buy"`,
		`"annotations":{}`:              `wording tool "order": title changed from "Order" to none`,
	} {
		if got := sentences(Compare(tool(`"annotations":{"title":"Order"}`), tool(keys))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", keys, got, want)
		}
	}
}
