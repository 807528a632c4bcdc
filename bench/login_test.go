package main

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/logintest"
)

// BenchmarkLogin compares the server CPU of the smallest call with and without package login.
// In each iteration both servers take a turn, and the medians count.
func BenchmarkLogin(b *testing.B) {
	provider := httptest.NewServer(logintest.NewProvider())
	defer provider.Close()
	b.Setenv("LOGIN_PROVIDER", provider.URL)
	b.Setenv("LOGIN_CLIENT_ID", logintest.ClientID)
	b.Setenv("LOGIN_CLIENT_SECRET", logintest.ClientSecret)

	open, signedIn := startBuiltWith(b, ""), startBuiltWith(b, "login")
	signedIn.token = signIn(b, signedIn)
	for _, revision := range []string{newer, older} {
		b.Run(revision, func(b *testing.B) {
			entrants := []*entrant{{process: open}, {process: signedIn}}
			for _, e := range entrants {
				if err := e.enter(mcpgen, smallCall().over(plainHTTP), revision); err != nil {
					b.Fatal(err)
				}
			}
			for b.Loop() {
				for _, e := range entrants {
					if err := e.turn(50 * time.Millisecond); err != nil {
						b.Fatal(err)
					}
				}
			}
			without, with := median(entrants[0].cpu), median(entrants[1].cpu)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(without), "ns/open-call")
			b.ReportMetric(float64(with), "ns/signed-in-call")
			b.ReportMetric(100*float64(with-without)/float64(without), "%added")
		})
	}
}

// startBuiltWith starts mcpgen's server on HTTP, built with these tags.
func startBuiltWith(b *testing.B, tags string) *process {
	run := &bench{dir: b.TempDir()}
	if err := run.build(mcpgen, "servers/mcpgen", "-tags="+tags); err != nil {
		b.Fatal(err)
	}
	server, err := start(run.path(mcpgen), shopContract, plainHTTP)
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
