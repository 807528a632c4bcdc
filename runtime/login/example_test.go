package login_test

import (
	"context"
	"log"
	"os"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/login"
)

var service *runtime.Service // from the generated MCPService

func Example() {
	ctx := context.Background()
	auth, err := login.New(ctx, login.Config{
		Resource: "https://mcp.example.com/mcp",
		Provider: login.GitHub(os.Getenv("CLIENT_ID"), os.Getenv("CLIENT_SECRET")),
		Allow:    login.Organization("acme"),
		Scopes:   func(login.User) []string { return []string{"orders:read", "orders:write"} },
		StepUp:   []string{"orders:write"},
	})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(runtime.NewServer(service, auth.Option()).Run(ctx, ":8080"))
}
