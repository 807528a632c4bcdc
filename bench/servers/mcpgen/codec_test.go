package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/bench/shop"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

const plainRow = `{"sku":"BK-204","quantity":3,"price":2040,"note":"Please wrap it as a gift."}`

func order(rows int, row string) []byte {
	return []byte(`{"customer":"desk@library.example","shipping":"express","lines":[` + strings.Repeat(row+",", rows-1) + row + `]}`)
}

// BenchmarkCodec decodes and validates a 20-row order and encodes its result, with no transport.
func BenchmarkCodec(b *testing.B) {
	args := order(20, plainRow)

	b.Run("mcpgen", func(b *testing.B) {
		schema := codec.NewSchema(mcpOrderInput)
		for b.Loop() {
			var in shop.Order
			if problems := codec.Decode(schema, args, codec.Options{Repair: codec.RepairValues}, func(d *codec.Decoder) { mcpReadOrder(d, &in) }); problems != nil {
				b.Fatal(problems.Text("place_order"))
			}
			out := shop.PlaceOrder(in)
			if _, err := codec.Encode(nil, 0, 0, func(e *codec.Encoder) { mcpWriteTally(e, &out) }); err != nil {
				b.Fatal(err)
			}
		}
	})

	b.Run("go-sdk", func(b *testing.B) {
		server := mcp.NewServer(&mcp.Implementation{Name: "go-sdk"}, nil)
		tool := &mcp.Tool{Name: "place_order", InputSchema: json.RawMessage(mcpOrderInput), OutputSchema: json.RawMessage(mcpTallyOutput)}
		mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in shop.Order) (*mcp.CallToolResult, shop.Tally, error) {
			return nil, shop.PlaceOrder(in), nil
		})
		// Middleware is the only way to get at the handler without a transport's work.
		var handle mcp.MethodHandler
		server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
			handle = next
			return next
		})
		req := &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Name: tool.Name, Arguments: args}}
		transport, _ := mcp.NewInMemoryTransports()
		var err error
		if req.Session, err = server.Connect(b.Context(), transport, nil); err != nil {
			b.Fatal(err)
		}
		defer req.Session.Close()
		for b.Loop() {
			if res, err := handle(b.Context(), "tools/call", req); err != nil || res.(*mcp.CallToolResult).IsError {
				b.Fatal(res, err)
			}
		}
	})
}

// BenchmarkShapes measures the codec alone on the calls that the whole benchmark makes most of.
func BenchmarkShapes(b *testing.B) {
	const escapedRow = `{"sku":"BK-204","quantity":3,"price":2040,"note":"\"Für Zoë\"\n\t贈り物です 🎁 caf\u00e9 C:\\gifts"}`
	schema := codec.NewSchema(mcpOrderInput)
	for _, c := range []struct {
		name  string
		args  []byte
		valid bool
	}{
		{"1 row in", order(1, plainRow), true},
		{"20 rows in", order(20, plainRow), true},
		{"20 escaped rows in", order(20, escapedRow), true},
		{"1000 rows in", order(1000, plainRow), true},
		{"20 misspelt rows in", order(20, strings.Replace(plainRow, "quantity", "quantty", 1)), false},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				in := new(shop.Order)
				problems := codec.Decode(schema, c.args, codec.Options{Repair: codec.RepairValues}, func(d *codec.Decoder) { mcpReadOrder(d, in) })
				if (problems == nil) != c.valid || problems != nil && problems.Text("place_order") == "" {
					b.Fatal(problems)
				}
			}
		})
	}
	for _, rows := range []int{1, 200} {
		b.Run(fmt.Sprint(rows, " rows out"), func(b *testing.B) {
			out := shop.ListStock(shop.Page{Limit: rows})
			b.ReportAllocs()
			for b.Loop() {
				if _, err := codec.Encode(nil, 0, 0, func(e *codec.Encoder) { mcpWriteListing(e, &out) }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
