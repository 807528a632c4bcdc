//go:build login

package main

import (
	"context"
	"log"
	"os"

	"github.com/mcpgen/mcpgen/runtime/login"
)

func init() {
	auth, err := login.New(context.Background(), login.Config{
		Resource: "http://localhost/mcp",
		Provider: login.OIDC(os.Getenv("LOGIN_PROVIDER"), os.Getenv("LOGIN_CLIENT_ID"), os.Getenv("LOGIN_CLIENT_SECRET")),
		Allow:    login.Group("staff"),
		Scopes:   func(login.User) []string { return []string{"read", "write"} },
		StepUp:   []string{"write"},
	})
	if err != nil {
		log.Fatal(err)
	}
	options = append(options, auth.Option())
}
