// Shop is the server that real hosts are tested with.
//
//mcp:server shop
package main

//go:generate go tool mcpgen

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"

	"github.com/mcpgen/mcpgen/runtime"
)

func main() {
	path := flag.String("journal", os.DevNull, "the file to which each function that runs adds a line")
	key := flag.String("key", "", "serve HTTP to callers with this bearer token, and print the URL")
	budget := flag.Int("budget", 0, "the size of a page in bytes, if not the default")
	flag.Parse()
	if err := reportSettings(); err != nil {
		log.Fatal(err)
	}
	journal, err := os.OpenFile(*path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		log.Fatal(err)
	}
	options := []runtime.Option{noteRevision}
	if *budget != 0 {
		options = append(options, runtime.WithResultBudget(*budget))
	}
	if err := serve(MCPService(Shop{log.New(journal, "", 0)}), *key, options); err != nil {
		log.Fatal(err)
	}
}

type revisionKey struct{}

// noteRevision lets a function read the protocol revision of its request from the context.
var noteRevision = runtime.WithObserver(func(ctx context.Context, event *runtime.Event) (context.Context, func()) {
	return context.WithValue(ctx, revisionKey{}, event.Revision), func() {}
})

func serve(service *runtime.Service, key string, options []runtime.Option) error {
	if key == "" {
		return runtime.NewServer(service, options...).Run(context.Background(), "")
	}
	auth := runtime.WithBearerAuth(func(_ context.Context, token string) (runtime.Caller, error) {
		if token != key {
			return runtime.Caller{}, runtime.ErrInvalidToken
		}
		return runtime.Caller{ID: "host"}, nil
	})
	srv := runtime.NewServer(service, append(options, auth)...)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", srv.Handler())
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	return http.Serve(listener, mux)
}
