package runtime_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

func TestResourceContents(t *testing.T) {
	session := runtimetest.New(t, testservice.Everything()).Session()
	for uri, want := range map[string]string{
		"shop://policy": `[{"uri":"shop://policy","mimeType":"text/markdown","text":"# Returns"}]`,
		"shop://logo":   `[{"uri":"shop://logo","mimeType":"application/octet-stream","blob":""}]`,
		"item://a":      `[{"uri":"item://a","mimeType":"application/json","text":"{\"text\":\"a\",\"n\":1}"}]`,
	} {
		res, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, toJSON(res.Contents), want)
	}
}

func TestTemplateVariables(t *testing.T) {
	c := runtimetest.New(t, testservice.Everything())
	for uri, want := range map[string]string{
		"item://caf%C3%A9?list=a&n=3&list=b": `{"text":"café","n":3,"list":["a","b"]}`,
		"item://%252E%252E":                  `{"text":"%2E%2E","n":1}`,
		"item://a?list=TCP%2FIP":             `{"text":"a","n":1,"list":["TCP/IP"]}`,
		"FILE:///%73pecial/x":                `{"text":"x","n":1}`,
		"SHOP://%70olicy":                    "# Returns",
		"file:///a/b%20c":                    `{"text":"a/b c","n":1}`,
		"file:///special/x":                  `{"text":"x","n":1}`,
		"tree://root/a/b":                    `{"text":"","n":1,"list":["a","b"]}`,
	} {
		equal(t, c.Read(uri).Text, want)
	}
	for uri, want := range map[string]string{
		"item://a?n=-1":      "/n minimum",
		"item://a?m=1":       "/m unknown",
		"item://a?n=1&n=2":   "/n duplicate",
		"item://a%2Fb":       "/text invalid",
		"file:///a/%2e%2e/b": "/text invalid",
		"tree://root/a/..":   "/list invalid",
	} {
		res := c.Read(uri)
		equal(t, res.Code, jsonrpc.CodeInvalidParams)
		if len(res.Problems) != 1 || res.Problems[0].Path+" "+res.Problems[0].Code != want {
			t.Errorf("%s: got %v; want %s", uri, res.Problems, want)
		}
	}
}

func TestResourceErrors(t *testing.T) {
	c := runtimetest.New(t, testservice.Everything())
	for _, uri := range []string{"shop://gone", "shop://never", "item://a/b", "item://" + strings.Repeat("a", 10_000)} {
		res := c.Read(uri)
		equal(t, fmt.Sprint(res.Code, " ", res.Text), "-32602 Resource not found")
	}
	broken := c.Read("shop://broken")
	equal(t, broken.Code, jsonrpc.CodeInternalError)
	contains(t, broken.Text, "internal error (reference")
	contains(t, c.Read("shop://parts").Text, "contents[0] is nil")
}

func TestSubscriptions(t *testing.T) {
	withClients(t, func(t *testing.T, srv *runtime.Server, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		updated := make(chan string, 10_000)
		session := connect(&mcp.ClientOptions{ResourceUpdatedHandler: func(_ context.Context, req *mcp.ResourceUpdatedNotificationRequest) {
			updated <- req.Params.URI
		}})
		for _, uri := range []string{"shop://policy", "item://%C3%A9"} {
			equal(t, session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}), nil)
		}
		eventually(t, "a notice from the server", func() bool {
			srv.ResourceChanged("item://b")
			srv.ResourceChanged("shop://policy")
			return len(updated) > 0
		})
		eventually(t, "a notice from a call", func() bool {
			callText(t, session, "touch", object{"text": "item://é"})
			uri := <-updated
			lacks(t, uri, "item://b")
			return uri == "item://%C3%A9"
		})
	})
}

func TestSubscriptionsAreCheckedAndCapped(t *testing.T) {
	session := connect(t, pipe(t, runtime.NewServer(testservice.Everything())), older, nil)
	subscribe := func(uri string) string {
		return fmt.Sprint(session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}))
	}
	contains(t, subscribe("shop://never"), "Resource not found")
	contains(t, subscribe("file:///../a"), `".." segment`)
	for i := range 1000 {
		equal(t, subscribe(fmt.Sprint("item://", i)), "<nil>")
	}
	contains(t, subscribe("item://more"), "at most 1000 resources")
	equal(t, session.Unsubscribe(t.Context(), &mcp.UnsubscribeParams{URI: "item://0"}), nil)
	equal(t, subscribe("item://more"), "<nil>")
}

func TestPrompts(t *testing.T) {
	c := runtimetest.New(t, testservice.Everything(), runtime.WithStrictArguments())
	equal(t, c.Prompt("review", map[string]string{"text": "Emma", "n": "3"}).Text, "Review 3 of Emma")

	bad := c.Prompt("review", map[string]string{"n": "9"})
	equal(t, bad.Code, jsonrpc.CodeInvalidParams)
	equal(t, len(bad.Problems), 2)
	contains(t, bad.Text, "Invalid arguments for review: 2 problems.", "n: must be at most 5")
	equal(t, c.Prompt("preview", nil).Text, `unknown prompt "preview"; did you mean "review"?`)
	contains(t, c.Prompt("odd", nil).Text, `messages[0] has the role "system"`)

	list, err := c.Session().ListPrompts(t.Context(), nil)
	equal(t, err, nil)
	equal(t, toJSON(list.Prompts[1].Arguments), `[{"name":"text","description":"What to review.","required":true},{"name":"n","required":true}]`)
}

func TestPromptArgumentsNeedNotBeStrings(t *testing.T) {
	everywhere(t, func(t *testing.T, p *process) {
		get := func(arguments object) string {
			return p.ask("prompts/get", object{"name": "review", "arguments": arguments}).raw
		}
		contains(t, get(object{"text": "Emma", "n": 5}), "Review 5 of Emma")
		contains(t, get(object{"text": "Emma", "n": 6}), "n: must be at most 5; got 6")
		contains(t, get(object{"text": object{"a": 1}, "n": "1"}), "text: must be a string")
		contains(t, get(object{"text": "Emma", "n": nil}), "Invalid arguments for review")
		contains(t, p.ask("completion/complete", object{
			"ref": object{"type": "ref/prompt", "name": "review"}, "argument": object{"name": "text", "value": 7}, "context": object{"arguments": object{"n": 1}},
		}).raw, `["7!","70"]`)
	}, "everything")
}

func TestCompletion(t *testing.T) {
	c := runtimetest.New(t, testservice.Everything())
	equal(t, fmt.Sprint(c.Complete("toned", "rank", "t", nil)), "[Two Three]")
	equal(t, fmt.Sprint(c.Complete("review", "text", "a", map[string]string{"n": "2", "stray": "x"})), "[a! a0 a1]")
	equal(t, fmt.Sprint(c.Complete("review", "text", "a", map[string]string{"n": "-"})), "[a!]")
	equal(t, fmt.Sprint(c.Complete("review", "other", "", nil)), "[]")
	equal(t, fmt.Sprint(c.Complete("file:///{+text}", "text", "a/", nil)), "[a/!]")
	equal(t, fmt.Sprint(c.Complete("file:///{+text}", "text", "../", nil)), "[]")

	params := &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/resource", URI: "item://{text}{?n,list*}"}, Argument: mcp.CompleteParamsArgument{Name: "text"},
		Context: &mcp.CompleteContext{Arguments: map[string]string{"n": "150"}},
	}
	res, err := c.Session().Complete(t.Context(), params)
	equal(t, err, nil)
	equal(t, fmt.Sprint(len(res.Completion.Values), res.Completion.Total, res.Completion.HasMore), "100 151 true")
	params.Ref = &mcp.CompleteReference{Type: "ref/prompt", Name: "revie"}
	_, err = c.Session().Complete(t.Context(), params)
	contains(t, fmt.Sprint(err), `unknown prompt "revie"; did you mean "review"?`)
}

func TestListeningSkipsUnknownResources(t *testing.T) {
	t.Parallel()
	p := start(t, "stdio", newer, "everything")
	_, body := p.request("subscriptions/listen", object{"notifications": object{"resourceSubscriptions": []string{"shop://never", "shop://policy"}}})
	p.send(body)
	contains(t, p.next().raw, `"resourceSubscriptions":["shop://policy"]`)
}
