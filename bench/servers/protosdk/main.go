// Command protosdk serves protobuf messages with protojson and go-sdk. It serves each tool twice:
// under its name, with the arguments checked against mcpgen's schema, and unchecked as raw_NAME.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/mcpgen/mcpgen/bench/servers/peer"
	"github.com/mcpgen/mcpgen/bench/shop/shoppb"
)

type handler func(json.RawMessage) (*mcp.CallToolResult, error)

func withProtoJSON[In, Out proto.Message](f func(In) Out) handler {
	return func(arguments json.RawMessage) (*mcp.CallToolResult, error) {
		var in In
		in = in.ProtoReflect().New().Interface().(In)
		if err := protojson.Unmarshal(arguments, in); err != nil {
			return nil, err
		}
		out, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(f(in))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(out)}}, StructuredContent: json.RawMessage(out)}, err
	}
}

var handlers = map[string]handler{"place_order": withProtoJSON(shoppb.PlaceOrder), "list_stock": withProtoJSON(shoppb.ListStock)}

func main() {
	flag.Parse()
	s := mcp.NewServer(&mcp.Implementation{Name: "protojson", Version: "1"}, nil)
	for _, t := range peer.Tools() {
		handle := handlers[t.Name]
		mcp.AddTool(s, &mcp.Tool{Name: t.Name, InputSchema: t.InputSchema}, func(_ context.Context, _ *mcp.CallToolRequest, in json.RawMessage) (*mcp.CallToolResult, any, error) {
			result, err := handle(in)
			return result, nil, err
		})
		s.AddTool(&mcp.Tool{Name: "raw_" + t.Name, InputSchema: t.InputSchema}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return handle(req.Params.Arguments)
		})
	}
	log.Fatal(s.Run(context.Background(), &mcp.StdioTransport{}))
}
