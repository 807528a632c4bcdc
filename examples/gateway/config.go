package main

import (
	"net"
	"strconv"
	"strings"
)

// Config is read from the environment. A field is required unless it has a default
// or omitempty, and writeOnly marks a secret.
//
//mcp:config
type Config struct {
	// For HTTP: the port to listen on, if --http names none.
	Port uint16 `env:"PORT" jsonschema:"default=8080"`
	// For HTTP: the server's public address, such as https://example.com/mcp.
	URL string `env:"MCP_URL,omitempty"`
	// For HTTP: google, github, entra, or the URL of an OpenID Connect issuer.
	Provider string `env:"LOGIN_PROVIDER,omitempty"`
	// For HTTP: the domain, organization, tenant or group whose members may sign in.
	Allow string `env:"LOGIN_ALLOW,omitempty"`
	// For HTTP: the client ID that the provider gave this server.
	ClientID string `env:"LOGIN_CLIENT_ID,omitempty"`
	// For HTTP: the secret that goes with the client ID.
	ClientSecret string `env:"LOGIN_CLIENT_SECRET,omitempty" jsonschema:"writeOnly"`
	// The OpenTelemetry collector to send traces and metrics to.
	Collector string `env:"OTEL_EXPORTER_OTLP_ENDPOINT,omitempty"`
}

// address adds the port to a host that has none. PORT alone never starts HTTP,
// since a host that expects stdio may happen to have it set.
func (c Config) address(host string) string {
	if _, _, err := net.SplitHostPort(host); err == nil || host == "" {
		return host
	}
	return net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(int(c.Port)))
}
