// Command paged serves the same rows with and without //mcp:page, with default options.
package main

//go:generate go tool mcpgen

import (
	"context"
	"flag"
	"iter"
	"log"
	"sync"

	"github.com/mcpgen/mcpgen/bench/servers/peer"
	"github.com/mcpgen/mcpgen/bench/shop"
	"github.com/mcpgen/mcpgen/runtime"
)

// rows is made on first use, so that it is no part of the iterator's memory.
var rows = sync.OnceValue(func() []shop.Line {
	rows := make([]shop.Line, 100_000)
	for i := range rows {
		rows[i] = shop.NumberedLine(i)
	}
	return rows
})

// Fifty returns 50 rows, without pages.
//
//mcp:tool
//mcp:hints readonly
func Fifty() []shop.Line { return rows()[:50] }

// Sliced returns 100,000 rows.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func Sliced() []shop.Line { return rows() }

// Endless yields rows for ever.
//
//mcp:tool
//mcp:hints readonly
//mcp:page
func Endless() iter.Seq[shop.Line] {
	return func(yield func(shop.Line) bool) {
		for i := 0; ; i++ {
			if !yield(shop.NumberedLine(i)) {
				return
			}
		}
	}
}

func main() {
	flag.Parse()
	log.Fatal(runtime.NewServer(MCPService()).Run(context.Background(), *peer.Addr))
}
