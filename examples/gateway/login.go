package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/login"
)

// requireLogin returns the option that serves only users who have signed in.
// Keep the case for your own provider, and delete the others.
func requireLogin(ctx context.Context, settings Config) (runtime.Option, error) {
	provider, allowed, id, secret := settings.Provider, settings.Allow, settings.ClientID, settings.ClientSecret
	// These are optional in Config, since stdio needs none of them.
	var missing []string
	for name, value := range map[string]string{
		"MCP_URL": settings.URL, "LOGIN_PROVIDER": provider, "LOGIN_ALLOW": allowed, "LOGIN_CLIENT_ID": id, "LOGIN_CLIENT_SECRET": secret,
	} {
		if value == "" {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		slices.Sort(missing)
		return nil, fmt.Errorf("to serve HTTP, set %s; config.go explains them", strings.Join(missing, ", "))
	}

	// Add Scopes for tools that have //mcp:scope, and DB and Key to keep sign-ins across restarts.
	config := login.Config{Resource: settings.URL}
	switch strings.ToLower(provider) {
	case "google": // LOGIN_ALLOW is a Google Workspace domain.
		config.Provider, config.Allow = login.Google(id, secret), login.Domain(allowed)
	case "github": // LOGIN_ALLOW is an organization.
		config.Provider, config.Allow = login.GitHub(id, secret), login.Organization(allowed)
	case "entra": // LOGIN_ALLOW is the ID of a tenant.
		config.Provider, config.Allow = login.Entra(allowed, id, secret), login.Tenant(allowed)
	default: // LOGIN_PROVIDER is an OpenID Connect issuer's URL, and LOGIN_ALLOW a value of the claim "groups".
		config.Provider, config.Allow = login.OIDC(provider, id, secret), login.Group(allowed)
	}
	auth, err := login.New(ctx, config)
	if err != nil {
		return nil, err
	}
	return auth.Option(), nil
}
