// Command protomcpgen serves protobuf messages with mcpgen, with default options.
package main

//go:generate go tool mcpgen

import (
	"context"
	"flag"
	"log"

	"github.com/mcpgen/mcpgen/bench/servers/peer"
	"github.com/mcpgen/mcpgen/bench/shop/shoppb"
	"github.com/mcpgen/mcpgen/runtime"
)

// PlaceOrder adds up an order.
//
//mcp:tool
func PlaceOrder(in *shoppb.Order) *shoppb.Receipt { return shoppb.PlaceOrder(in) }

// ListStock lists what is in stock.
//
//mcp:tool
//mcp:hints readonly
func ListStock(in *shoppb.ListStockRequest) *shoppb.Order { return shoppb.ListStock(in) }

func main() {
	flag.Parse()
	log.Fatal(runtime.NewServer(MCPService()).Run(context.Background(), *peer.Addr))
}
