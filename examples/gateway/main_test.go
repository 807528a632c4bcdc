package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/logintest"
)

func TestHTTPDoesNotStartWithoutLogin(t *testing.T) {
	if err := run(t.Context(), Config{}, "127.0.0.1:0"); err == nil || !strings.Contains(err.Error(), "LOGIN_PROVIDER") {
		t.Errorf("got %v", err)
	}
}

func TestStaffSignInAndTheirCallsAreTraced(t *testing.T) {
	provider := httptest.NewServer(logintest.NewProvider())
	defer provider.Close()
	var exported sync.Map // by path
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), "list_items") {
			exported.Store(r.URL.Path, true)
		}
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)

	addr := freeAddress(t)
	stop := start(t, addr, Config{
		URL: "http://" + addr + "/mcp", Collector: collector.URL,
		Provider: provider.URL, Allow: "staff", ClientID: logintest.ClientID, ClientSecret: logintest.ClientSecret,
	})
	client := logintest.NewClient(t, nil, "http://"+addr)
	if page := client.Call("a-guess", "list_items"); page.Status != http.StatusUnauthorized {
		t.Errorf("a stranger gets %d: %s", page.Status, page.Body)
	}
	if page := client.Call(client.Tokens().Access, "list_items"); !strings.Contains(page.Body, "Assam tea") {
		t.Errorf("a member of staff gets %d: %s", page.Status, page.Body)
	}

	stop()
	for _, path := range []string{"/v1/traces", "/v1/metrics"} {
		if _, ok := exported.Load(path); !ok {
			t.Errorf("the collector got nothing about the call at %s", path)
		}
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// start runs the program, and returns once it listens.
func start(t *testing.T, addr string, config Config) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- run(ctx, config, addr) }()
	stop = func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	}
	for {
		if conn, err := net.Dial("tcp", addr); err == nil {
			conn.Close()
			return stop
		}
		select {
		case err := <-done:
			t.Fatal("the server stopped: ", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}
