package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/client"
)

// These tests are about servers that mcpgen did not generate.

// scripted returns the client's end of a server that sends whichever result reply
// returns for a request. It sends nothing for "".
func scripted(t *testing.T, reply func(*jsonrpc.Request) string) mcp.Transport {
	near, far := mcp.NewInMemoryTransports()
	conn, err := far.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go func() {
		for msg, err := conn.Read(t.Context()); err == nil; msg, err = conn.Read(t.Context()) {
			if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() {
				if result := reply(req); result != "" {
					_ = conn.Write(t.Context(), &jsonrpc.Response{ID: req.ID, Result: json.RawMessage(result)}) // The client may have left.
				}
			}
		}
	}()
	return near
}

// connectScripted connects to a server of 2026-07-28 whose other results come from reply.
func connectScripted(t *testing.T, reply func(*jsonrpc.Request) string, opts ...client.Option) *client.Client {
	t.Helper()
	c, err := client.Connect(t.Context(), scripted(t, func(req *jsonrpc.Request) string {
		if req.Method == "server/discover" {
			return `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{},"prompts":{},"resources":{}}}`
		}
		return reply(req)
	}), opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return c
}

func TestAnswersOnTheWire(t *testing.T) {
	for _, test := range []struct {
		properties string
		answer     any
		want       string
	}{
		{`{}`, nil, `{}`},
		{`{"confirm":{"type":"boolean"}}`, nil, `{}`}, // Only the user may fill in a server's own field.
		{`{"n":{"type":"string","enum":["1","5"]},"m":{"type":"integer"}}`, object{"n": 5, "m": 5}, `{"m":5,"n":"5"}`},
	} {
		var sent struct{ InputResponses json.RawMessage }
		c := connectScripted(t, func(req *jsonrpc.Request) string {
			if strings.Contains(string(req.Params), "inputResponses") && json.Unmarshal(req.Params, &sent) == nil {
				return `{"content":[]}`
			}
			return fmt.Sprintf(`{"resultType":"input_required","inputRequests":{"q":{"method":"elicitation/create",`+
				`"params":{"message":"Sure?","requestedSchema":{"type":"object","properties":%s}}}}}`, test.properties)
		}, client.WithAnswers(func(context.Context, client.Question) (any, error) { return test.answer, nil }))
		_, err := c.Call(t.Context(), "ask", nil)
		is(t, `{"q":{"action":"accept","content":`+test.want+`}}`)(string(sent.InputResponses), err)
	}
}

func TestServerThatExitsOnDiscoverIsStartedAgain(t *testing.T) {
	t.Parallel()
	cmd := child("fragile", "")
	c, err := client.Start(t.Context(), cmd)
	if err != nil {
		t.Fatal(err)
	}
	is(t, "2025-11-25")(c.Server().ProtocolVersion, nil)
	result, err := c.Call(t.Context(), "echo", json.RawMessage(`{"a":"b"}`))
	is(t, `{"a":"b"}`)(string(result.Structured()), err)
	c.Close()
	if !cmd.ProcessState.Success() {
		t.Errorf("the command does not describe the second child: %v", cmd.ProcessState)
	}
}

func TestIgnoredDiscoverFallsBackToInitialize(t *testing.T) {
	const (
		initialized = `{"protocolVersion":"2025-03-26","capabilities":{},"serverInfo":{"name":"old","version":"1"}}`
		discovered  = `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{}}`
	)
	for want, server := range map[string]struct {
		startup time.Duration
		results map[string]string
	}{
		"2025-03-26 after 2s":  {0, map[string]string{"ping": `{}`, "initialize": initialized}},
		"2025-03-26 after 10s": {0, map[string]string{"initialize": initialized}},
		"2026-07-28 after 9s":  {9 * time.Second, map[string]string{"ping": `{}`, "initialize": initialized, "server/discover": discovered}},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			c, err := client.Connect(t.Context(), scripted(t, func(req *jsonrpc.Request) string {
				time.Sleep(server.startup - time.Since(start))
				return server.results[req.Method]
			}))
			if err != nil {
				t.Fatal(err)
			}
			defer c.Close()
			is(t, want)(fmt.Sprint(c.Server().ProtocolVersion, " after ", time.Since(start)), nil)
		})
	}
}

func TestUnknownResultTypeIsAnError(t *testing.T) {
	for resultType, isValid := range map[string]bool{`"complete"`: true, `"deferred"`: false, `"Complete"`: false, `7`: false} {
		c := connectScripted(t, func(*jsonrpc.Request) string {
			return `{"resultType":` + resultType + `,"content":[],"contents":[],"messages":[],"tools":[]}`
		})
		_, callErr := c.Call(t.Context(), "a", nil)
		_, readErr := c.Read(t.Context(), "a://b")
		_, promptErr := c.Prompt(t.Context(), "a", nil)
		_, listErr := c.Tools(t.Context())
		for _, err := range []error{callErr, readErr, promptErr, listErr} {
			if !isValid {
				wantError(t, err, "the server's reply breaks the protocol")
			} else if err != nil {
				t.Error(err)
			}
		}
	}
	c := connectScripted(t, func(*jsonrpc.Request) string { return `{"resultType":"task","taskId":"a"}` })
	_, err := c.Prompt(t.Context(), "a", nil)
	wantError(t, err, `it has the unexpected resultType "task"`)
}

func TestStructuredContentKeepsItsBytesWhereverItStands(t *testing.T) {
	const text = `"content":[{"type":"text","text":"1"}]`
	for _, content := range []string{`1`, `null`, `{"b":1,"a":[9007199254740993]}`} {
		member := `"structuredContent":` + content
		for _, members := range []string{member + "," + text, text + "," + member, `"structuredContent":2,` + text + "," + member + `,"_meta":{}`} {
			c := connectScripted(t, func(*jsonrpc.Request) string { return "{" + members + "}" })
			result, err := c.Call(t.Context(), "tool", nil)
			if err != nil || string(result.Structured()) != content || result.Text() != "1" {
				t.Errorf("%s: got %+v, %v", members, result.CallToolResult, err)
			}
		}
	}
}
