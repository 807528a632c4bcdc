package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

// groupedTool returns a tool that answers with its name, and was once called "old_" and that name.
func groupedTool(name string, hints runtime.Hints, groups ...string) bind.Tool {
	tool := returning(bind.Text(name), nil)
	tool.Name, tool.Hints, tool.Aliases, tool.Policy.Groups = name, hints, []string{"old_" + name}, groups
	return tool
}

func groupedService() *runtime.Service {
	return runtime.NewService(bind.Service{Name: "tracker", Instructions: "Tracks work.", Tools: []bind.Tool{
		groupedTool("close_issue", runtime.Destructive, "issues"),
		groupedTool("get_issue", runtime.ReadOnly, "issues"),
		groupedTool("merge", 0, "pulls"),
		groupedTool("search", runtime.ReadOnly, "issues", "pulls"),
		groupedTool("whoami", runtime.ReadOnly),
	}})
}

func listedTools(t *testing.T, session *mcp.ClientSession) string {
	t.Helper()
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func addedToSDKServer(t *testing.T, service *runtime.Service, opts ...runtime.Option) *mcp.ClientSession {
	server := mcp.NewServer(&mcp.Implementation{Name: "theirs"}, nil)
	service.AddTo(server, opts...)
	near, far := mcp.NewInMemoryTransports()
	go server.Run(t.Context(), far) //nolint:errcheck // the client sees any failure
	return connect(t, near, newer, nil)
}

func TestNameAndInstructionsCanBeReplaced(t *testing.T) {
	for _, revision := range []string{newer, older} {
		for _, text := range []string{"Ask first.", ""} {
			srv := runtime.NewServer(groupedService(), runtime.WithName("acme"), runtime.WithInstructions(text))
			srv.Add(extraService())
			about := connect(t, pipe(t, srv), revision, nil).InitializeResult()
			equal(t, about.ServerInfo.Name, "acme")
			equal(t, about.Instructions, text)
		}
	}
	contains(t, panicOf(func() { runtime.WithName(" ") }), "not blank")
}

func TestGroupsAndReadOnlyModeChooseTheEntries(t *testing.T) {
	service := groupedService() // shared, to show that a server does not change it
	for _, test := range []struct {
		want string
		opts []runtime.Option
	}{
		{"merge search", []runtime.Option{runtime.WithGroups("pulls")}},
		{"close_issue get_issue merge search", []runtime.Option{runtime.WithGroups("pulls"), runtime.WithGroups("issues")}},
		{"get_issue search whoami", []runtime.Option{runtime.WithReadOnly()}},
		{"get_issue search", []runtime.Option{runtime.WithReadOnly(), runtime.WithGroups("issues")}},
		{"close_issue get_issue merge search", []runtime.Option{runtime.WithGroups("pulls", " issues")}},
		{"", []runtime.Option{runtime.WithGroups()}},
		{"close_issue get_issue merge search whoami", nil},
	} {
		own := connect(t, pipe(t, runtime.NewServer(service, test.opts...)), newer, nil)
		for _, session := range []*mcp.ClientSession{own, addedToSDKServer(t, service, test.opts...)} {
			if test.want != "" || session == own { // a server of the SDK that has no tools refuses the list
				equal(t, listedTools(t, session), test.want)
			}
			for _, name := range []string{"close_issue", "get_issue", "merge", "search", "whoami"} {
				equal(t, callText(t, session, name, nil) == name, strings.Contains(test.want, name))
				equal(t, callText(t, session, "old_"+name, nil) == name, strings.Contains(test.want, name))
			}
		}
		equal(t, strings.Contains(callText(t, own, "mrege", nil), `"merge"`), strings.Contains(test.want, "merge"))
	}
}

func TestReadOnlyModeCoversToolsAddedThroughTheSDK(t *testing.T) {
	srv := runtime.NewServer(groupedService(), runtime.WithReadOnly(), runtime.WithGroups("pulls"))
	ran := func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "ran"}}}, nil, nil
	}
	mcp.AddTool(srv.SDK(), &mcp.Tool{Name: "look", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}, ran)
	mcp.AddTool(srv.SDK(), &mcp.Tool{Name: "wipe"}, ran)
	session := connect(t, pipe(t, srv), newer, nil)
	equal(t, listedTools(t, session), "look search")
	equal(t, callText(t, session, "look", nil), "ran")
	contains(t, callText(t, session, "wipe", nil), `unknown tool "wipe"`)
	contains(t, callText(t, session, "merge", nil), `unknown tool "merge"`)
}

func TestAnUnknownGroupStopsTheServer(t *testing.T) {
	const want = `unknown group "isues" (the groups are issues, pulls); did you mean "issues"?`
	misspelt := runtime.WithGroups("pulls", "isues")
	srv := runtime.NewServer(groupedService(), misspelt)
	_, far := mcp.NewInMemoryTransports()
	contains(t, fmt.Sprint(srv.Run(t.Context(), "127.0.0.1:0")), want)
	contains(t, fmt.Sprint(srv.ServeTransport(t.Context(), far)), want)
	contains(t, panicOf(func() { srv.Handler() }), want)
	contains(t, panicOf(func() { addedToSDKServer(t, groupedService(), misspelt) }), want)
	contains(t, panicOf(func() { runtime.NewServer(extraService(), misspelt).Handler() }), "has no groups")
}

func TestGroupsApplyToServicesThatComeAndGo(t *testing.T) {
	srv, service := runtime.NewServer(extraService(), runtime.WithGroups("pulls")), groupedService()
	srv.Add(service)
	equal(t, listedTools(t, connect(t, pipe(t, srv), newer, nil)), "merge search")
	srv.Remove(service)
	equal(t, listedTools(t, connect(t, pipe(t, srv), newer, nil)), "")
}

func TestPublicErrors(t *testing.T) {
	cause := errors.New("no such dashboard")
	for err, want := range map[error]string{
		fmt.Errorf("get: %w", cause):        "get: no such dashboard",
		runtime.Errorf("get it: %w", cause): "get it: no such dashboard",
	} {
		service := runtime.NewService(bind.Service{Tools: []bind.Tool{returning(nil, err)}})
		res := runtimetest.New(t, service, runtime.WithPublicErrors()).Call("extra", nil)
		equal(t, res.IsError, true)
		equal(t, res.Text, want)
	}
	res := runtimetest.New(t, testservice.Tools(), runtime.WithPublicErrors()).Call("quote", object{"text": "panic"})
	contains(t, res.Text, "internal error (reference")
}
