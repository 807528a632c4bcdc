package runtime_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

func serviceOfTools(tools ...bind.Tool) *runtime.Service {
	return runtime.NewService(bind.Service{Name: "odd", Package: "example.com/odd", Tools: tools})
}

func oddService() *runtime.Service {
	page := testservice.Tool("page", 0, pages)
	return runtime.NewService(bind.Service{
		Name: "odd", Package: "example.com/odd", Tools: []bind.Tool{testservice.Tool("shapes", 0, shapes)},
		Prompts: []bind.Prompt{{Name: "page", InputSchema: page.InputSchema, Func: page.Func}},
		Templates: []bind.Template{
			{URI: "page://{text}{?n}", Name: "page", InputSchema: page.InputSchema, Func: page.Func},
			{URI: "{+text}?=", Name: "bare", InputSchema: page.InputSchema, Func: page.Func},
		},
	})
}

// pages is shapes for a prompt and a resource. Each refuses the other's results.
func pages(ctx context.Context, req *bind.Request, in *testservice.Args) (bind.Result, error) {
	meta := mcp.Meta{"example.com/n": 1}
	switch in.Text {
	case "prompt":
		return bind.PromptResult{GetPromptResult: &mcp.GetPromptResult{Meta: meta, Description: "None."}}, nil
	case "resource":
		return bind.ResourceResult{ReadResourceResult: &mcp.ReadResourceResult{Meta: meta, Cacheable: mcp.Cacheable{TTLMs: 5}}}, nil
	case "prompt-state":
		return bind.PromptResult{GetPromptResult: &mcp.GetPromptResult{RequestState: "again"}}, nil
	case "resource-state":
		return bind.ResourceResult{ReadResourceResult: &mcp.ReadResourceResult{RequestState: "again"}}, nil
	case "code", "link":
		return shapes(ctx, req, in)
	case "panic":
		panic("no page")
	}
	return bind.Text(strings.Repeat(in.Text, max(in.N, 1))), nil
}

// shapes returns the results and errors that the fast path writes in ways of their own.
func shapes(_ context.Context, _ *bind.Request, in *testservice.Args) (bind.Result, error) {
	own := func(res mcp.CallToolResult) (bind.Result, error) { return bind.ToolResult{CallToolResult: &res}, nil }
	text := []mcp.Content{&mcp.TextContent{Text: "a"}}
	switch in.Text {
	case "not UTF-8":
		return bind.Text("a\xff\x00\u2028\b"), nil
	case "lines":
		return own(mcp.CallToolResult{Content: text, StructuredContent: json.RawMessage("{\n\"a\":\r1}")})
	case "annotated":
		return bind.Blocks(&mcp.TextContent{Text: "a", Annotations: &mcp.Annotations{Priority: 1}}), nil
	case "link":
		return bind.Blocks[mcp.Content](&mcp.ResourceLink{URI: "shop://policy", Name: "policy", Description: "Returns."}, &mcp.AudioContent{MIMEType: "audio/wav", Data: []byte{1}}), nil
	case "own name":
		return own(mcp.CallToolResult{Content: text, IsError: true, Meta: mcp.Meta{mcp.MetaKeyServerInfo: object{"name": "b"}}})
	case "state":
		return own(mcp.CallToolResult{RequestState: "again"})
	case "code":
		return nil, &jsonrpc.Error{Code: -int64(in.N), Message: "no", Data: json.RawMessage(`{"a":1}`)}
	}
	return nil, nil
}

// requests returns a well-formed request for each way that a call can go.
func (r route) requests() (all []string) {
	call := func(tool string, arguments ...string) {
		for _, members := range arguments {
			all = append(all, r.request("tools/call", `"name":"`+tool+`","arguments":{`+members+`}`, `"progressToken":3`, `"traceparent":"00-a-b-01"`))
		}
	}
	texts := func(tool string, values ...string) {
		for _, value := range values {
			call(tool, `"text":"`+value+`"`)
		}
	}
	call("echo", ``, `"text":"<é\n\"\ud83c\udf81\ud83c","n":2,"list":["a"]`, `"n":"3"`, `"n":-1,"txet":1`, `"n":1e9999999`, `"n":1,"n":2`)
	texts("echo", `a&b>`, `\u2028\u2029—`, `\b\f\u0000\u007f`)
	call("echo", `"<\u2028":"&"`)
	call("repeat", `"text":"ab","n":3`, `"text":"<","n":9000`, `"text":"x","n":70000`)
	call("count", `"n":2`)
	call("delete", `"n":0`)
	call("fail", `"text":"huge","n":70000`)
	call("shapes", `"text":"code","n":32602`, `"text":"code","n":32601`, `"text":"code","n":32021`, `"text":"code","n":32022`)
	texts("shapes", "not UTF-8", "lines", "annotated", "link", "own name", "state")
	texts("fail", "panic", "exit", "public", "private", "protocol")
	texts("blocks", "image", "no blocks", "nil block")
	texts("result", "nil result", "shared", "own NaN")
	texts("quote", "NaN", "panic")
	call("wrapped", ``)
	for _, tool := range []string{"caller", "routed", "refund", "give_back", "search", "find", "search", "experiment", "ecko"} {
		texts(tool, "a")
	}
	read := func(uris ...string) {
		for _, uri := range uris {
			all = append(all, r.request("resources/read", `"uri":"`+uri+`"`, `"progressToken":3`))
		}
	}
	prompt := func(name string, arguments ...string) {
		for _, members := range arguments {
			all = append(all, r.request("prompts/get", `"name":"`+name+`","arguments":{`+members+`}`, `"progressToken":3`))
		}
	}
	read("shop://policy", `shop:\/\/logo`, "SHOP://%70olicy", "shop://gone", "shop://broken", "shop://parts", "shop://none", "office://ledger", "desk://ada", "desk://bob",
		"account://a", "sample://a", "item://%3C?n=2&list=a", "item://a?n=x", "item://a?m=1", "file:///é", "file:///\xff", `file:///\ud83c`, "=?base64?YQ==?=", "")
	prompt("review", `"text":"<é\n","n":"2"`, ``, `"text":"a","n":"9","m":""`, `"text":"a","n":2`, `"n":"$2","text":"$1"`, `"text":null,"n":"1"`,
		`"text":"a","n":"1","\u006e":"2"`, `"text":"\ud83c\ud83c\udf81","n":"1"`, "\"text\":\"\xff\xfe\",\"n\":\"1\"")
	for _, name := range []string{"odd", "balance", "total", "reviews"} {
		prompt(name, ``)
	}
	for _, page := range [][2]string{
		{"prompt", "0"}, {"resource", "0"}, {"prompt-state", "0"}, {"resource-state", "0"}, {"panic", "0"}, {"link", "0"},
		{"code", "32602"}, {"code", "32601"}, {"code", "32002"}, {"x", "70000"},
	} {
		read("page://" + page[0] + "?n=" + page[1])
		prompt("page", `"text":"`+page[0]+`","n":"`+page[1]+`"`)
	}
	return append(all, r.request("prompts/get", `"name":"page"`), r.request("tools/call", `"name":"echo"`), r.request("tools/list", ""), r.request("tools/list", `"cursor":"ZnJvbTpy"`))
}

func TestTheFastPathAnswersAsTheSDKDoes(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, r route, p pair) {
		for _, request := range r.requests() {
			p.compare(t, request, nil)
		}
	})
}

var (
	jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[\w.+-]+|.`)
	oddValues = []string{
		`null`, `true`, `0`, `-1`, `1.5`, `7.0`, `1e999`, `9007199254740993`, `""`, `"é<"`, "\"\xff\"", `[]`, `{}`, `{"roots":1}`, `{"name":2}`, `"tools/list"`,
		`"2025-11-25"`, `"2026-07-28"`, `"2026-07-2\u0038"`, `"2099-01-01"`, `"resources/read"`, `"prompts/get"`, `"shop://policy"`, `"review"`,
	}
	oddKeys = []string{
		`"id"`, `"params"`, `"Params"`, `"result"`, `"error"`, `"name"`, `"Name"`, `"n\u0061me"`, `"arguments"`, `"\u0061rguments"`, `"_meta"`, `"_m\u0065ta"`, `"cursor"`,
		`"uri"`, `"URI"`, `"\u0075ri"`,
		`"task"`, `"requestState"`, `"inputResponses"`, `"progressToken"`, `"extensions"`, `"experimental"`, `"sampling"`, `"icons"`, `"title"`,
		`"io.modelcontextprotocol/protocolVersion"`, `"io.modelcontextprotocol/clientInfo"`, `"io.modelcontextprotocol/clientCapabilities"`,
		`"io.modelcontextprotocol/logLevel"`, "\"\xff\"",
	}
)

// mutate changes a key, a value or the syntax of a request, or adds a member.
func mutate(random *rand.Rand, request string) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	tokens := jsonToken.FindAllString(request, -1)
	for {
		i := 1 + random.IntN(len(tokens)-2)
		switch kind := random.IntN(20); {
		case kind == 0:
			tokens[i] = pick([]string{"", " \t" + tokens[i] + " ", tokens[i] + tokens[i]})
		case tokens[i+1] == ":" && kind < 8:
			tokens[i] = pick(slices.Concat(oddKeys, []string{strings.ToUpper(tokens[i])}))
		case tokens[i+1] == ":":
			tokens[i] = pick(oddKeys) + ":" + pick(oddValues) + "," + tokens[i]
		case tokens[i-1] == ":" && tokens[i] == "{":
			tokens[i] = pick(oddValues) + `,"other":{`
		case tokens[i-1] == ":" && tokens[i] != "[":
			tokens[i] = pick(oddValues)
		default:
			continue
		}
		return strings.Join(tokens, "")
	}
}

// harmless reports whether a request can be compared: some would have a server
// work for long, or ask questions that nobody answers.
func harmless(body string) bool {
	p := parse(body)
	m := p.Messages[0]
	return !p.Batch && len(m.Raw) < 4<<10 && !strings.ContainsAny(body, "\r\n") && strings.TrimSpace(body) == string(m.Raw) &&
		(m.Method == "tools/list" || m.Method == "resources/read" && !strings.HasPrefix(m.URI, "page:") ||
			m.Method == "prompts/get" && m.Name != "page" && m.Name != "toned" ||
			m.Method == "tools/call" && slices.Contains([]string{"", "echo", "caller", "result", "blocks", "quote", "wrapped", "routed", "refund", "find"}, m.Name))
}

func TestTheFastPathAnswersMutatedRequestsAsTheSDKDoes(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, r route, p pair) {
		random, requests := rand.New(rand.NewPCG(1, 2)), slices.DeleteFunc(r.requests(), func(request string) bool { return !harmless(request) })
		for i := 0; i < 1200 && !t.Failed(); i++ {
			request := mutate(random, requests[i%len(requests)])
			if i%3 == 0 {
				request = mutate(random, request)
			}
			p.compare(t, request, nil)
		}
	})
}

func TestTheFastPathReadsHeadersAsTheSDKDoes(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, r route, p pair) {
		if !r.overHTTP {
			return
		}
		for name, values := range map[string][]string{
			"Accept":               {"application/json", "text/event-stream", "*/*", "text/event-stream,application/json", "Application/JSON;q=1, text/*"},
			"Content-Type":         {"application/json; charset=utf-8", "Application/JSON", "application/json;", "application/json; x", "text/plain"},
			"Mcp-Protocol-Version": {"2024-11-05", "2025-03-26", "2025-11-25", "2026-07-28", "2025-01-01", "2099-01-01"},
			"Mcp-Method":           {"tools/list", "tools/call", "Tools/Call", "resources/read", "prompts/get"},
			"Mcp-Name":             {"caller", "Caller", "routed", "=?base64?Y2FsbGVy?=", "shop://policy", "=?base64?c2hvcDovL3BvbGljeQ==?=", "page"},
			"Mcp-Param-Text":       {"a", "b"},
			"Mcp-Session-Id":       {"unknown", "stateless-a"},
			"Last-Event-Id":        {"1"},
			"Authorization":        {"Bearer ada+read+write", "Bearer bob", "Basic a"},
			"Origin":               {"http://localhost", "https://example.com"},
		} {
			changes := []func(http.Header){func(h http.Header) { h.Del(name) }, func(h http.Header) { h.Set(name, "") }}
			for _, value := range values {
				changes = append(changes, func(h http.Header) { h.Set(name, value) }, func(h http.Header) { h.Add(name, value) })
			}
			for _, change := range changes {
				p.compare(t, r.request("tools/list", ""), change)
				for _, params := range []string{`"uri":"shop://policy"`, `"uri":"office://ledger"`, `"uri":"shop://policy","name":"page"`} {
					p.compare(t, r.request("resources/read", params), change)
				}
				for _, params := range []string{`"name":"page"`, `"name":"balance"`, `"name":"page","uri":"shop://policy"`} {
					p.compare(t, r.request("prompts/get", params), change)
				}
				for _, tool := range []string{"caller", "routed", "refund"} {
					p.compare(t, r.request("tools/call", `"name":"`+tool+`","arguments":{"text":"a"}`), change)
				}
			}
		}
	})
}

func FuzzTheFastPathAnswersAsTheSDKDoes(f *testing.F) {
	var pairs []pair
	for i, r := range routes {
		pairs = append(pairs, newPair(f, r))
		f.Add(uint8(i), r.request("tools/list", ""))
		f.Add(uint8(i), r.request("tools/call", `"name":"echo","arguments":{"text":"a","n":2}`, `"progressToken":3`))
		f.Add(uint8(i), r.request("resources/read", `"uri":"item://a?n=2"`))
		f.Add(uint8(i), r.request("prompts/get", `"name":"review","arguments":{"text":"a","n":"2"}`))
	}
	f.Fuzz(func(t *testing.T, route uint8, body string) {
		if harmless(body) {
			pairs[int(route)%len(pairs)].compare(t, body, nil)
		}
	})
}
