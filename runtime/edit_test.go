package runtime_test

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/metrics"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

type draft = runtime.Draft

// editing returns an edit of one entry.
func editing(name string, edit func(*draft)) runtime.Option {
	return runtime.WithEdit(func(d *draft) {
		if d.Name == name {
			edit(d)
		}
	})
}

func editedClient(t *testing.T, name string, edit func(*draft), opts ...runtime.Option) *runtimetest.Client {
	return runtimetest.New(t, metrics.MCPService(), append(opts, editing(name, edit))...).As(runtime.Caller{ID: "ada", Scopes: []string{"export"}})
}

// listing returns the JSON at a pointer into a tool's entry in the list, with sorted keys, or "".
func listing(t *testing.T, session *mcp.ClientSession, name, pointer string) string {
	t.Helper()
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if tree, _ := jsonschema.Parse([]byte(toJSON(tool))); tool.Name == name && tree.Find(pointer) != nil {
			return tree.Find(pointer).JSON()
		}
	}
	return ""
}

func TestAnEditPublishesWhatItEnforces(t *testing.T) {
	for _, test := range []struct {
		path                string
		edit                func(*runtime.DraftArgument)
		published, required string
		calls               map[string]string // the arguments besides text, and a part of the reply
	}{
		{
			"datasource", func(a *runtime.DraftArgument) { a.Enum("prod", "test") },
			`"enum":["prod","test"],"examples":["prod"]`, "",
			map[string]string{``: `"datasource":"prod"`, `"source":"TEST"`: `"datasource":"test"`, `"source":"dev"`: `must be one of "prod", "test"`},
		},
		{
			"datasource", func(a *runtime.DraftArgument) { a.Enum("dev") },
			`{"description":"Where to look.","enum":["dev"],"examples":["dev"],"type":"string"}`, `,"datasource"`,
			map[string]string{``: `datasource: missing`, `"datasource":""`: `must be one of`, `"datasource":null`: `must be one of`},
		},
		{
			"region", func(a *runtime.DraftArgument) { a.Pattern("^eu-") },
			`"pattern":"^eu-","type":"string"`, `,"region"`,
			map[string]string{``: `region: missing`, `"region":null`: `region: must be a string`},
		},
		{
			"region", func(a *runtime.DraftArgument) { a.MaxLength(2) },
			`"anyOf":[{"maxLength":2,"type":"string"},{"type":"null"}]`, "",
			map[string]string{`"region":null`: `"text":"x"`},
		},
		{
			"limit", func(a *runtime.DraftArgument) { a.Maximum(100).Minimum(-5) },
			`"description":"(1 to 100; default 50)","maximum":100,"minimum":1`, "",
			map[string]string{``: `"limit":50`, `"limit":"101"`: `at most 100`, `"limit":0`: `at least 1`},
		},
		{
			"limit", func(a *runtime.DraftArgument) { a.Enum("10", "20", "30").Maximum(20) },
			`{"description":"(one of 10, 20; 1 to 20)","maximum":20`, `,"limit"`,
			map[string]string{`"limit":2e1`: `"limit":20`, `"limit":15`: `one of 10, 20;`},
		},
		{"offset", func(a *runtime.DraftArgument) { a.Maximum(90) }, `"maximum":90`, "", map[string]string{`"offset":100`: `at most 90`}},
		{"offset", func(a *runtime.DraftArgument) { a.Minimum(10) }, `"minimum":10`, `,"offset"`, map[string]string{``: `offset: missing`}},
		{"force", func(a *runtime.DraftArgument) { a.Require() }, `{"type":"boolean"}`, `,"force"`, map[string]string{``: `force: missing`}},
		{
			"tags", func(a *runtime.DraftArgument) { a.Enum("a", "b").MaxItems(1) },
			`"items":{"enum":["a","b"],"type":"string"},"maxItems":1`, "",
			map[string]string{`"tags":"[\"c\"]"`: `tags[0]: must be one of`, `"tags":["a","b"]`: `at most 1 item`},
		},
		{"tags", func(a *runtime.DraftArgument) { a.MinItems(1) }, `"minItems":1`, `,"tags"`, map[string]string{``: `tags: missing`}},
		{
			"range.hours", func(a *runtime.DraftArgument) { a.Maximum(6) },
			`"required":["hours"]`, `,"range"`,
			map[string]string{``: `range: missing`, `"range":{}`: `range.hours: missing`, `"range":{"hours":1},"compare":[{"hours":9}]`: `"compare":[{"hours":9}]`},
		},
		{"compare.hours", func(a *runtime.DraftArgument) { a.Maximum(6) }, `"maximum":6`, "", map[string]string{`"compare":[{}]`: `compare[0].hours: missing`}},
	} {
		edit := editing("query", func(d *draft) { test.edit(d.Argument(test.path)) })
		own := connect(t, pipe(t, runtime.NewServer(metrics.MCPService(), edit)), newer, nil)
		for _, session := range []*mcp.ClientSession{own, addedToSDKServer(t, metrics.MCPService(), edit)} {
			name, _, _ := strings.Cut(test.path, ".")
			contains(t, listing(t, session, "query", "/inputSchema/properties/"+name), test.published)
			equal(t, listing(t, session, "query", "/inputSchema/required"), `["text"`+test.required+`]`)
			lacks(t, listing(t, session, "query", ""), "x-mcpgen")
			for args, want := range test.calls {
				contains(t, callText(t, session, "query", json.RawMessage(`{`+strings.TrimSuffix(`"text":"x",`+args, ",")+`}`)), want)
			}
		}
	}
}

func TestWhatIsHiddenCannotBeSent(t *testing.T) {
	hide := func(d *draft) {
		for _, path := range []string{"force", "action", "region", "range.hours", "tree"} {
			d.Argument(path).Hide()
		}
	}
	ignored := runtime.WithIgnoredArguments("force", "insist")
	direct, task := editedClient(t, "query", hide, ignored), editedClient(t, "export", hide, ignored)
	added := addedToSDKServer(t, metrics.MCPService(), editing("query", hide), ignored)
	for _, word := range []string{"force", "action", "egion", "Tree", "$defs"} {
		lacks(t, listing(t, direct.Session(), "query", ""), word)
	}
	for _, call := range []func(string) string{
		func(args string) string { return direct.Call("query", args).Text },
		func(args string) string { return strings.ReplaceAll(task.Call("export", args).Text, `\"`, `"`) },
		func(args string) string { return callText(t, added, "query", json.RawMessage(args)) },
	} {
		contains(t, call(`{"text":"x"}`), `"force":true,"range":{"hours":24}`)
		for _, member := range []string{
			`"force":false`, `"insist":false`, `"Force":false`, `"\u0066orce":false`, `"force":null`, `"toolCallId":"1","action":"x"`,
			`"range":{"hours":1}`, `"range":"{\"hours\":1}"`, `"compare":[],"force":false`,
		} {
			contains(t, call(`{"text":"x",`+member+`}`), ": unknown ")
		}
		lacks(t, call(`{"text":"x","forc":false}`), "force")
	}
	equal(t, task.Call("export", `{"text":"x"}`).Task, true)
}

func TestARecursiveTypeCanBeEditedOnceItsDepthIsLimited(t *testing.T) {
	c := editedClient(t, "query", func(d *draft) {
		d.Argument("tree.label").MaxLength(1)
		d.Argument("tree.children.label").MaxLength(2)
		d.Argument("tree.children.children").Hide()
	})
	for tree, want := range map[string]string{
		`{"label":"ab"}`:                   "at most 1 character",
		`{"children":[{"label":"ab"}]}`:    `"label":"ab"`,
		`{"children":[{"label":"abc"}]}`:   "at most 2 characters",
		`{"children":[{"children":[{}]}]}`: "unknown field",
	} {
		contains(t, c.Call("query", `{"text":"x","tree":`+tree+`}`).Text, want)
	}
}

func TestOneToolIsReadOnlyInOneDeployment(t *testing.T) {
	service := metrics.MCPService()
	reading := runtimetest.New(t, service, runtime.WithReadOnly(), editing("query", func(d *draft) {
		d.Hints = runtime.ReadOnly
		d.Argument("operation").Enum("list", "get")
	}))
	writing := runtimetest.New(t, service)
	const remove = `{"text":"x","operation":"delete"}`
	contains(t, listing(t, reading.Session(), "query", "/annotations"), `"readOnlyHint":true`)
	contains(t, reading.Call("query", remove).Text, `must be one of "list", "get"`)
	contains(t, listing(t, writing.Session(), "query", "/annotations"), `"destructiveHint":true`)
	contains(t, writing.Call("query", remove).Text, `"operation":"delete"`)
	// Repair follows the source's hints.
	contains(t, reading.Call("query", `{"text":"x","limit":null}`).Text, "leave it out")
}

func TestAnEditChoosesEntries(t *testing.T) {
	var seen []string
	c := runtimetest.New(t, metrics.MCPService(), runtime.WithGroups("chosen"), runtime.WithEdit(func(d *draft) {
		seen, d.Groups = append(seen, d.Name), append(d.Groups, "chosen")
		switch d.Name {
		case "query":
			d.Argument("datasource").Enum() // no matter, since it is not served
			d.Hide()
		case "series":
			d.Scopes = append(d.Scopes, "admin")
		}
	})).As(runtime.Caller{ID: "ada", Scopes: []string{"export"}})
	equal(t, strings.Join(seen, " "), "export query series explain status://{datasource}")
	equal(t, listedTools(t, c.Session()), "export")
	contains(t, c.Call("query", `{"text":"x"}`).Text, `unknown tool "query"`)
}

func TestRewording(t *testing.T) {
	c := runtimetest.New(t, metrics.MCPService(), runtime.WithEdit(func(d *draft) {
		d.Description += " Really."
		for _, a := range d.Arguments() {
			if a.Name == "limit" {
				a.Description = "How many."
			}
		}
	}), runtime.WithEdit(func(d *draft) { d.Reword(strings.ToUpper) })).As(runtime.Caller{ID: "ada", Scopes: []string{"export"}})
	for pointer, want := range map[string]string{
		"/description": `"RUNS A QUERY AS A TASK. REALLY."`,
		"/inputSchema/properties/limit/description":                  `"HOW MANY. (1 to 500; default 50)"`,
		"/inputSchema/properties/range/properties/hours/description": `"HOW FAR BACK IT STARTS. (default 24)"`,
		"/outputSchema/properties/got/description":                   `"THE ARGUMENTS AS JSON."`,
		"/outputSchema/description":                                  `"Huge integers are quoted."`,
	} {
		equal(t, listing(t, c.Session(), "export", pointer), want)
	}
	equal(t, listing(t, c.Session(), "query", "/title"), `"QUERY"`)
	prompts, _ := c.Session().ListPrompts(t.Context(), nil)
	equal(t, prompts.Prompts[0].Arguments[0].Description, "WHERE TO LOOK.")
	templates, _ := c.Session().ListResourceTemplates(t.Context(), nil)
	equal(t, templates.ResourceTemplates[0].Description, "DESCRIBES A DATASOURCE. REALLY.")
}

func TestAnEditThatOnlyLooksChangesNothing(t *testing.T) {
	lists := func(opts ...runtime.Option) string {
		session := runtimetest.New(t, metrics.MCPService(), opts...).Session()
		tools, _ := session.ListTools(t.Context(), nil)
		prompts, _ := session.ListPrompts(t.Context(), nil)
		return toJSON(tools) + toJSON(prompts)
	}
	equal(t, lists(runtime.WithEdit(func(d *draft) { d.Arguments() })), lists())
}

func TestEditsOfPromptsAndTemplates(t *testing.T) {
	type values = map[string]string
	c := editedClient(t, "explain", func(d *draft) {
		d.Argument("datasource").Enum("dev", "test")
		d.Argument("metric").Pattern(`^$|\.up$`)
		d.Argument("tone").Hide()
	}, editing("status://{datasource}", func(d *draft) { d.Argument("datasource").Enum("dev") }))
	prompts, _ := c.Session().ListPrompts(t.Context(), nil)
	equal(t, toJSON(prompts.Prompts[0].Arguments), `[{"name":"datasource","description":"Where to look.","required":true},{"name":"metric"}]`)
	equal(t, c.Prompt("explain", values{"datasource": "dev"}).Text, `{"datasource":"dev","tone":"dry"}`)
	contains(t, c.Prompt("explain", values{"datasource": "dev", "tone": "rude"}).Text, "tone: unknown argument")
	equal(t, c.Read("status://dev").Text, "dev is up")
	contains(t, c.Read("status://prod").Text, `must be one of "dev"`)

	equal(t, fmt.Sprint(c.Complete("explain", "datasource", "", nil)), "[dev test]")
	equal(t, fmt.Sprint(c.Complete("status://{datasource}", "datasource", "", nil)), "[dev]")
	equal(t, fmt.Sprint(c.Complete("explain", "tone", "", nil)), "[]")
	equal(t, fmt.Sprint(c.Complete("explain", "metric", "", values{"datasource": "dev"})), "[dev.up]")
	for _, others := range []values{nil, {"datasource": "prod"}, {"datasource": "DEV"}} {
		equal(t, fmt.Sprint(c.Complete("explain", "metric", "", others)), "[]")
	}

	c = editedClient(t, "explain", func(d *draft) {
		d.Argument("datasource").Hide()
		d.Argument("tone").Enum("dry", "warm")
	})
	equal(t, fmt.Sprint(c.Complete("explain", "metric", "", values{"datasource": "dev"})), "[prod.up prod.secret]")
	equal(t, fmt.Sprint(c.Complete("explain", "tone", "", nil)), "[dry warm]")
}

func TestImpossibleEditsStopTheServer(t *testing.T) {
	for _, test := range []struct {
		entry string
		edit  func(*draft)
		want  string
	}{
		{"query", func(d *draft) { d.Argument("datasorce").Enum("x").Hide() }, `tool "query": argument "datasorce": there is no such argument (the known ones are text, `},
		{"query", func(d *draft) { d.Argument("range.hour") }, `did you mean "hours"?`},
		{"query", func(d *draft) { d.Argument("text").Hide() }, "it is required, so it cannot be hidden"},
		{"query", func(d *draft) { d.Argument("datasource").Enum("dev").Hide() }, "does not allow it to be left out"},
		{"query", func(d *draft) { d.Argument("datasource").Enum() }, "its enum has no value left"},
		{"query", func(d *draft) { d.Argument("datasource").Enum("a").Enum("b") }, "its enum has no value left"},
		{"query", func(d *draft) { d.Argument("operation").MinLength(9) }, "its enum has no value left"},
		{"query", func(d *draft) { d.Argument("operation").Enum("get", "purge") }, `cannot widen it to "purge": it must be one of "list"`},
		{"query", func(d *draft) { d.Argument("limit").Enum("501") }, "cannot widen it to 501"},
		{"query", func(d *draft) { d.Argument("compare.unit").Enum("MS") }, "must be in lower case"},
		{"query", func(d *draft) { d.Argument("limit").Enum("many") }, `"many", which is not a number`},
		{"query", func(d *draft) { d.Argument("limit").Maximum(0) }, "nothing lies between its limits"},
		{"query", func(d *draft) { d.Argument("limit").Minimum(1.2).Maximum(1.8) }, "nothing lies between its limits"},
		{"query", func(d *draft) { d.Argument("offset").Minimum(11).Maximum(19) }, "nothing lies between its limits"},
		{"query", func(d *draft) { d.Argument("tags").MinItems(2).MaxItems(1) }, "nothing lies between its limits"},
		{"query", func(d *draft) { d.Argument("limit").Maximum(math.NaN()) }, "maximum cannot be NaN"},
		{"query", func(d *draft) { d.Argument("text").Maximum(1) }, "for the type number, but its type is string"},
		{"query", func(d *draft) { d.Argument("text").Pattern("(") }, "the pattern ("},
		{"query", func(d *draft) { d.Argument("text").Pattern("a").Pattern("b") }, "cannot have two"},
		{"query", func(d *draft) { d.Argument("tree.label").MaxLength(1) }, `argument "tree.children" holds the edited type again`},
		{"query", func(d *draft) { d.Argument("tree.children.label").Hide() }, `argument "tree.children.children" holds the edited type again`},
		{"query", func(d *draft) { d.Hints |= runtime.ReadOnly }, "only one of ReadOnly"},
		{"query", func(d *draft) { d.Name = "ask" }, "cannot change the name"},
		{"export", func(d *draft) { d.Scopes = slices.Delete(d.Scopes, 0, 1) }, `cannot remove the scope "export"`},
		{"series", func(d *draft) { d.Argument("cursor").Hide() }, "can only be reworded"},
		{"explain", func(d *draft) { d.Hints = 0 }, "only a tool has hints"},
		{"status://{datasource}", func(d *draft) { d.Argument("datasource").Hide() }, "part of the URI template"},
	} {
		edit := editing(test.entry, test.edit)
		contains(t, panicOf(func() { runtime.NewServer(metrics.MCPService(), edit) }), test.want)
		contains(t, panicOf(func() { addedToSDKServer(t, metrics.MCPService(), edit) }), test.want)
	}
}
