// This program serves an imported package, with every credential set. Its argument is the base URL.
package main

import (
	"context"
	"log"
	"os"
	"reflect"

	"example.com/gateway/api"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/rest"
)

func main() {
	var credentials api.Credentials
	for _, field := range reflect.ValueOf(&credentials).Elem().Fields() {
		field.Set(reflect.ValueOf(rest.Secret("s3cr3t")))
	}
	tools, err := api.New(rest.Config{BaseURL: os.Args[1]}, credentials)
	if err != nil {
		log.Fatal(err)
	}
	if err := runtime.NewServer(api.MCPService(tools)).Run(context.Background(), ""); err != nil {
		log.Fatal(err)
	}
}
