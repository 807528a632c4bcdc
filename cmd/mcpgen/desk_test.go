package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/sse"
	"github.com/mcpgen/mcpgen/runtime/websocket"
)

func serveDesk() { _ = runtime.NewServer(deskService()).Run(context.Background(), "") }

func deskRoutes() http.Handler {
	server := runtime.NewServer(deskService())
	routes := http.NewServeMux()
	routes.Handle("/mcp", server.Handler())
	routes.Handle("/sse", sse.Handler(server))
	routes.Handle("/ws", websocket.Handler(server))
	routes.HandleFunc("/private", func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization"); got != "Bearer open-sesame" {
			http.Error(w, "not "+got, http.StatusUnauthorized)
			return
		}
		server.Handler().ServeHTTP(w, r)
	})
	return routes
}

const deskForm = `{"type":"object","required":["zip","copies"],"properties":{
	"zip":{"type":"string","description":"A postcode."},
	"copies":{"type":"integer","maximum":9},
	"gift":{"type":"boolean","default":false},
	"wrap":{"type":"array","items":{"type":"string","enum":["red","gold"]}}}}`

// deskService is written as the generator would write it. Its arguments and answers are any JSON.
func deskService() *runtime.Service {
	const anything = `{"type":"object","properties":{}}`
	does := func(run func(context.Context, *bind.Request, *json.RawMessage) bind.Result) bind.Func {
		return bind.To(codec.Raw, func(ctx context.Context, req *bind.Request, in *json.RawMessage) (bind.Result, error) {
			return run(ctx, req, in), nil
		})
	}
	gives := func(result bind.Result) bind.Func {
		return does(func(context.Context, *bind.Request, *json.RawMessage) bind.Result { return result })
	}
	says := func(text string) bind.Question {
		return bind.Question{Key: "q", Text: func(context.Context, *bind.Request, any) (string, error) { return text, nil }}
	}
	form := says("Where to?")
	form.Schema, form.Form, form.Reader = deskForm, deskForm, bind.Reader{Like: new(json.RawMessage), Read: codec.Raw}
	service := bind.Service{
		Name: "desk",
		Tools: []bind.Tool{
			{Name: "count", InputSchema: anything, Func: does(func(ctx context.Context, _ *bind.Request, _ *json.RawMessage) bind.Result {
				runtime.Log(ctx, slog.LevelDebug, "starting")
				runtime.Progress(ctx, 1, 2, "half\x1b[2J")
				runtime.Log(ctx, slog.LevelWarn, "nearly", "left", 1)
				runtime.Progress(ctx, 2, 2, "")
				return bind.Text("counted")
			})},
			{Name: "drop", InputSchema: anything, Questions: []bind.Question{says("Sure?")}, Func: gives(bind.Text("dropped"))},
			{Name: "send", InputSchema: anything, Questions: []bind.Question{form}, Func: does(func(_ context.Context, req *bind.Request, _ *json.RawMessage) bind.Result {
				return bind.Text(bind.Answer[json.RawMessage](req, "q"))
			})},
			{Name: "wait", InputSchema: anything, Func: does(func(ctx context.Context, _ *bind.Request, _ *json.RawMessage) bind.Result {
				if conn, err := net.Dial("tcp", os.Getenv("AWAIT_ADDR")); err == nil { // ends the script's await
					conn.Close()
				}
				<-ctx.Done()
				fmt.Fprintln(os.Stderr, "wait ended:", ctx.Err())
				return nil
			})},
		},
		Resources: []bind.Resource{
			{URI: "desk://note", Name: "note", Description: "A note.", MIME: "text/plain", Func: gives(bind.Text("A note.\n"))},
			{URI: "desk://bytes", Name: "bytes", Func: gives(bind.Bytes("\x00\xff\x1b\r\n"))},
		},
		Templates: []bind.Template{{URI: "desk://drawers/{n}", Name: "drawer", InputSchema: anything, Func: gives(bind.Text("pens"))}},
		Prompts: []bind.Prompt{{
			Name: "greet", InputSchema: `{"type":"object","properties":{"zip":{"type":"string","description":"A postcode."}},"required":["zip"]}`,
			Arguments: []bind.Argument{{Name: "zip", Description: "A postcode.", Required: true}},
			Func: does(func(_ context.Context, _ *bind.Request, in *json.RawMessage) bind.Result {
				return bind.Messages{
					{Role: "user", Content: &mcp.TextContent{Text: string(*in)}},
					{Role: "assistant", Content: &mcp.ResourceLink{URI: "desk://note", Name: "note"}},
				}
			}),
		}},
	}
	if os.Getenv("DESK_TASKS") != "" {
		for i := range service.Tools {
			service.Tools[i].Task = bind.AsTask | bind.TaskRequired
		}
	}
	return runtime.NewService(service)
}
