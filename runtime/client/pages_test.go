package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/paged"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice/paged/pagedclient"
)

func dialServer(t *testing.T, srv *runtime.Server) *client.Client {
	server := httptest.NewServer(srv.Handler())
	t.Cleanup(server.Close)
	return dialURL(t, server.URL)
}

func collect[T any](items iter.Seq2[T, error]) (all []T, _ error) {
	for item, err := range items {
		if err != nil {
			return all, err
		}
		all = append(all, item)
	}
	return all, nil
}

func TestATypedClientFollowsPages(t *testing.T) {
	source := &paged.Source{Rows: []paged.Row{{ID: 1}, {ID: 2}, {ID: 3}, {ID: 4}, {ID: 5}}, Batch: 2, Text: strings.Repeat("A line.\n", 100)}
	calls := 0
	c := pagedclient.New(dialServer(t, runtime.NewServer(paged.MCPService(source), runtime.WithResultBudget(300),
		runtime.WithMiddleware(func(ctx context.Context, _ runtime.Call, next func(context.Context) error) error {
			calls++
			runtime.Attach(ctx, &mcp.TextContent{Text: "A note that is no part of the page."})
			return next(ctx)
		}))))

	rows := c.SlicedAll(t.Context(), pagedclient.SlicedInput{Limit: new(int64(2)), Tags: []string{"a"}})
	for range 2 { // an iterator starts from the first page each time
		if got, err := collect(rows); err != nil || len(got) != 5 || got[4].ID != 5 {
			t.Errorf("got %v, %v", got, err)
		}
	}
	calls = 0
	for row, err := range rows {
		if err != nil || row.ID == 2 {
			break
		}
	}
	if calls != 1 {
		t.Errorf("the first page took %d calls", calls)
	}

	if got, err := collect(c.RemoteAll(t.Context(), pagedclient.RemoteInput{})); err != nil || len(got) != 5 {
		t.Errorf("with the function's own cursor, got %v, %v", got, err)
	}
	if got, err := collect(c.LimitedAll(t.Context(), pagedclient.LimitedInput{})); err != nil || len(got) != 5 || string(got[4]) != `{"id":5}` {
		t.Errorf("with no output schema, got %s, %v", got, err)
	}
	if got, err := collect(c.DocumentAll(t.Context(), pagedclient.DocumentInput{})); err != nil || len(got) < 3 || strings.Join(got, "") != source.Text {
		t.Errorf("of text, got %q, %v", got, err)
	}

	var failures []error
	for row, err := range rows {
		if row.ID == 1 {
			source.Rows = slices.Insert(source.Rows, 0, paged.Row{})
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) != 1 || !errors.As(failures[0], new(*client.ToolError)) || !strings.Contains(failures[0].Error(), "has changed") {
		t.Errorf("a list that changed gives %v", failures)
	}
}

func TestCallAll(t *testing.T) {
	srv := runtime.NewServer(paged.MCPService(&paged.Source{Rows: []paged.Row{{ID: 1}, {ID: 2}, {ID: 3}}}))
	scripted := func(name string, byCursor map[string]string) {
		srv.SDK().AddTool(&mcp.Tool{Name: name, InputSchema: object{"type": "object"}}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var in struct{ Cursor string }
			err := json.Unmarshal(req.Params.Arguments, &in)
			return &mcp.CallToolResult{StructuredContent: json.RawMessage(byCursor[in.Cursor])}, err
		})
	}
	scripted("gaps", map[string]string{
		"": `{"items":[],"next_cursor":"a"}`, "a": `{"items":[1.10],"next_cursor":"b"}`, "b": `{"items":[],"next_cursor":"c"}`, "c": `{"items":[2]}`,
	})
	scripted("circle", map[string]string{"": `{"items":[],"next_cursor":"a"}`, "a": `{"items":[],"next_cursor":"a"}`})
	scripted("lapse", map[string]string{"": `{"items":[1],"next_cursor":"a"}`, "a": `{}`})
	c := dialServer(t, srv)
	for tool, want := range map[string]string{
		"sliced": `{"items":[{"id":1},{"id":2},{"id":3}],"total":3}`,
		"gaps":   `{"items":[1.10,2]}`,
		"circle": "circle returned the same cursor twice, so its pages would never end",
		"lapse":  `lapse ran, but its result is not a page, which has "items"`,
	} {
		res, err := c.CallAll(t.Context(), tool, json.RawMessage(` {"limit": 2}`))
		if err != nil && err.Error() != want || err == nil && (res.Text() != want || string(res.Structured()) != want) {
			t.Errorf("%s gives %+v, %v", tool, res.CallToolResult, err)
		}
	}
	if res, err := c.CallAll(t.Context(), "whole", nil); err != nil || res.Text() != `{"result":[{"id":1},{"id":2},{"id":3}]}` {
		t.Errorf("a tool that is not paged gives %+v, %v", res.CallToolResult, err)
	}
}
