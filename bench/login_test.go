package main

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/logintest"
)

// BenchmarkLogin compares the server CPU of the smallest call with and without package login.
// In each iteration both servers take a turn. The tenth percentile counts, because other work on
// the machine moves the median by as much as the difference that is measured.
func BenchmarkLogin(b *testing.B) {
	provider := httptest.NewServer(logintest.NewProvider())
	defer provider.Close()
	b.Setenv("LOGIN_PROVIDER", provider.URL)
	b.Setenv("LOGIN_CLIENT_ID", logintest.ClientID)
	b.Setenv("LOGIN_CLIENT_SECRET", logintest.ClientSecret)

	run := &bench{dir: b.TempDir()}
	if err := errors.Join(run.build("open", "servers/mcpgen"), run.build("login", "servers/mcpgen", "-tags=login")); err != nil {
		b.Fatal(err)
	}
	for _, revision := range []string{newer, older} {
		b.Run(revision, func(b *testing.B) {
			open, signedIn := startOnHTTP(b, run.path("open")), startOnHTTP(b, run.path("login"))
			signedIn.token = signIn(b, signedIn)
			entrants := []*entrant{{process: open}, {process: signedIn}}
			for _, e := range entrants {
				if err := e.enter(mcpgen, smallCall().over(plainHTTP), revision); err != nil {
					b.Fatal(err)
				}
			}
			for b.Loop() {
				for _, e := range entrants {
					if err := e.turn(25 * time.Millisecond); err != nil {
						b.Fatal(err)
					}
				}
			}
			without, with := percentile(entrants[0].cpu, 10), percentile(entrants[1].cpu, 10)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(without), "ns/open-call")
			b.ReportMetric(float64(with), "ns/signed-in-call")
			b.ReportMetric(100*float64(with-without)/float64(without), "%added")
		})
	}
}

func startOnHTTP(b *testing.B, binary string) *process {
	server, err := start(binary, shopContract, plainHTTP)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(server.stop)
	return server
}

// signIn returns an access token for a server that calls itself localhost, whatever its port.
func signIn(b *testing.B, server *process) string {
	transport := &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == "localhost:80" {
			address = server.addr
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}
	client := logintest.NewClient(b, transport, "http://localhost")
	if status := client.MCP("", "ping", "{}").Status; status != http.StatusUnauthorized {
		b.Fatalf("without a token: got status %d", status)
	}
	return client.Tokens().Access
}
