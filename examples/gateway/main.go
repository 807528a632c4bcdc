// Gateway puts a gRPC service and a REST service behind one MCP server. It starts
// both itself, and on stdio it needs no account and no settings:
//
//	go run ./cmd/mcpgen call ./examples/gateway list_items zone=CHILLED
//
// Over HTTP, people sign in; config.go lists the settings for that.
package main

//go:generate go tool mcpgen

import (
	"context"
	"flag"
	"log"

	"github.com/mcpgen/mcpgen/examples/gateway/backend"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/otel"
)

func main() {
	addr := flag.String("http", "", "serve HTTP on this address, such as localhost:8080, instead of stdio; the default port is $PORT")
	flag.Parse()
	config, err := MCPConfig()
	if err != nil {
		log.Fatal(err)
	}
	if err := run(context.Background(), config, config.address(*addr)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, config Config, addr string) error {
	flush, err := exportTelemetry(ctx, config.Collector)
	if err != nil {
		return err
	}
	defer flush()

	opts := []runtime.Option{otel.Instrument(otel.Config{})}
	if addr != "" {
		auth, err := requireLogin(ctx, config)
		if err != nil {
			return err
		}
		opts = append(opts, auth)
	}

	// The services outlive ctx, so that calls can finish while the server drains.
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	services, err := backend.Start(running)
	if err != nil {
		return err
	}
	service, err := newService(services)
	if err != nil {
		return err
	}
	return runtime.NewServer(service, opts...).Run(ctx, addr)
}
