// Conformance is the server that the official MCP conformance suite is run
// against. The suite's scenarios dictate its names and texts.
//
//	go run ./internal/conformance --http 127.0.0.1:8080
//
// .ci/outside/run starts it and runs the suite.
//
//mcp:skill skills/count-words
package main

//go:generate go tool mcpgen . ./extra

import (
	"context"
	"flag"
	"log"

	"github.com/mcpgen/mcpgen/internal/conformance/extra"
	"github.com/mcpgen/mcpgen/runtime"
)

func main() {
	addr := flag.String("http", "", "serve HTTP on this `address` instead of stdio")
	flag.Parse()
	lists := &Lists{extra: extra.MCPService()}
	lists.server = runtime.NewServer(MCPService(lists))
	if err := lists.server.Run(context.Background(), *addr); err != nil {
		log.Fatal(err)
	}
}
