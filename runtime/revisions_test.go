package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

func TestContentSuitsTheRevision(t *testing.T) {
	t.Parallel()
	const (
		link, linkAsText   = `"type":"resource_link"`, `"text":"Resource \"policy\": shop://policy\nReturns."`
		audio, audioAsText = `"type":"audio"`, `"text":"Audio (audio/wav) was left out`
	)
	for revision, want := range map[string][]string{
		"2024-11-05": {linkAsText, audioAsText}, oldest: {linkAsText, audio}, "2025-06-18": {link, audio}, newer: {link, audio},
	} {
		o := openOffice(t, revision)
		o.Add(oddService())
		p := o.as("ada")
		contains(t, p.call("shapes", object{"text": "link"}).raw, want...)
		contains(t, p.ask("prompts/get", object{"name": "page", "arguments": object{"text": "link"}}).raw, want...)
	}
}

func TestMissingResourceHasTheRevisionsCode(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		o.Add(oddService())
		p, want := o.as("ada"), map[string]int{newer: -32602, older: -32002}[o.revision]
		read := func(uri string) int { return p.ask("resources/read", object{"uri": uri}).Error.Code }
		for _, uri := range []string{"shop://never", "shop://gone", "page://code?n=32002"} {
			equal(t, read(uri), want)
		}
		equal(t, read("item://a?n=x"), -32602)

		o.SDK().AddResource(&mcp.Resource{URI: "added://a", Name: "a"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return nil, mcp.ResourceNotFoundError("added://a")
		})
		equal(t, read("added://a"), want)
	})
}

func TestUnknownLogLevelIsRefused(t *testing.T) {
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.as("ada")
		for level, isValid := range map[any]bool{"warning": true, "warn": false, "": false, 3: false} {
			var reply message
			if o.revision == newer {
				reply = p.ask("tools/call", object{"name": "echo", "_meta": object{"io.modelcontextprotocol/logLevel": level}})
			} else {
				reply = p.ask("logging/setLevel", object{"level": level})
			}
			if isValid != (reply.Error == nil) || !isValid && reply.Error.Code != -32602 {
				t.Errorf("%#v: got %s", level, reply.raw)
			}
		}
	})
}

func TestMalformedParamsAreDescribedInJSONsTerms(t *testing.T) {
	t.Parallel()
	p := start(t, "stdio", older, "everything")
	const vague = "they are not in the form that the protocol defines"
	for _, test := range [][3]string{
		{"prompts/get", `{"name":"review","arguments":[1]}`, "arguments must be an object"},
		{"tools/call", `{"name":{}}`, "name must be a string"},
		{"tools/call", `[1]`, vague},
		{"tools/call", `{"name":"echo","_meta":{"a":1e999}}`, "_meta.a must be a number within range"},
		{"tools/call", `{"name":"echo","inputResponses":{"a":{"action":5}}}`, vague},
		{"initialize", `{"capabilities":{"roots":5}}`, "capabilities.roots must be an object"},
		{"completion/complete", `{"ref":{"type":"x"}}`, vague},
		{"tasks/get", `{"taskId":5}`, "taskId must be a string"},
	} {
		p.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":%q,"params":%s}`, test[0], test[1]))
		equal(t, p.reply(0).text(), "error -32602: invalid params for "+test[0]+": "+test[2])
	}
}

func TestLineSeparatorsAreEscapedEverywhere(t *testing.T) {
	const text = "a\u2028\u2029"
	unescape := strings.NewReplacer(`\u2028`, "\u2028", `\u2029`, "\u2029")
	escaped := regexp.MustCompile(`\\u2028\\+u2029`)
	inBothEras(t, func(t *testing.T, o *office) {
		p := o.as("ada")
		o.Add(serviceOfTools(testservice.Tool("raw", 0, func(context.Context, *bind.Request, *testservice.Args) (bind.Result, error) {
			return bind.ToolResult{CallToolResult: &mcp.CallToolResult{StructuredContent: json.RawMessage(`{"a":"` + text + `"}`)}}, nil
		})))
		for range 2 {
			for _, test := range []struct {
				method string
				params object
			}{
				{"tools/call", object{"name": "echo", "arguments": object{"text": text}}},
				{"tools/call", object{"name": "echo", "arguments": object{text: text, "n": text}}},
				{"tools/call", object{"name": "raw"}},
				{"tools/call", object{"name": "count", "arguments": object{"text": text, "n": 1}, "_meta": object{"progressToken": text}}},
				{"prompts/get", object{"name": "review", "arguments": object{"text": text, "n": "1"}}},
				{"resources/read", object{"uri": "item://" + text}},
				{"resources/read", object{"uri": "none://" + text}},
			} {
				id, body := p.request(test.method, test.params)
				p.send(unescape.Replace(strings.Replace(body, fmt.Sprintf(`"id":%d`, id), `"id":"`+text+`"`, 1)))
				all := ""
				for m := (message{}); m.ID == nil; all += m.raw {
					m = p.next()
				}
				if strings.ContainsAny(all, "\u2028\u2029") || len(escaped.FindAllString(all, -1)) < 2 { // once in the id
					t.Errorf("%s: got %+q", body, all)
				}
			}
			o.SDK() // The second round takes the other path.
		}
	}, runtime.WithoutSessions())
}
