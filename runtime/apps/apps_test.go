package apps_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/apps"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

const permissions = `{"ui":{"permissions":{"camera":{}}}}`

func service() *runtime.Service {
	done := bind.WithoutArguments(func(context.Context, *bind.Request, any) (bind.Result, error) { return bind.Text("done"), nil })
	return runtime.NewService(bind.Service{
		Name:  "test",
		Tools: []bind.Tool{{Name: "refresh", InputSchema: `{"type":"object"}`, Needs: apps.Extension, Func: done}},
		Resources: []bind.Resource{
			apps.Page("<p>", bind.Resource{URI: "ui://test/page.html", Name: "page.html", Meta: bind.Meta{"ui": `{"permissions":{"camera":{}}}`}}),
		},
	})
}

func TestAPageCarriesItsPermissions(t *testing.T) {
	res, err := runtimetest.New(t, service()).Session().ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "ui://test/page.html"})
	if err != nil {
		t.Fatal(err)
	}
	page := res.Contents[0]
	if meta, _ := json.Marshal(page.Meta); page.Text != "<p>" || page.MIMEType != "text/html;profile=mcp-app" || string(meta) != permissions {
		t.Errorf("the page is %+v", page)
	}
}

func TestAToolForThePageIsListedOnlyWithApps(t *testing.T) {
	theirs := mcp.NewServer(&mcp.Implementation{Name: "theirs"}, nil)
	service().AddTo(theirs)
	for name, serve := range map[string]func(context.Context, mcp.Transport) error{"own": runtime.NewServer(service()).ServeTransport, "AddTo": theirs.Run} {
		for _, revision := range []string{"2025-11-25", "2026-07-28"} {
			for want, extensions := range []map[string]any{nil, {apps.Extension: map[string]any{"mimeTypes": []string{apps.MIME}}}} {
				near, far := mcp.NewInMemoryTransports()
				go func() { _ = serve(t.Context(), far) }() // it ends with the test
				client := mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{Extensions: extensions}})
				session, err := client.Connect(t.Context(), near, &mcp.ClientSessionOptions{ProtocolVersion: revision})
				if err != nil {
					t.Fatal(err)
				}
				list, err := session.ListTools(t.Context(), nil)
				if err != nil || len(list.Tools) != want || list.CacheScope != "private" {
					t.Errorf("%s, %s, extensions %v: the list is %+v, %v", name, revision, extensions, list, err)
				}
				_ = session.Close()
			}
		}
	}
}
