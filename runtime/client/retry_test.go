package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

var quickly = client.WithRetries(3, time.Millisecond)

// troubled serves the first few requests for a method with trouble, and counts all
// requests for that method.
func troubled(method string, times int32, trouble http.HandlerFunc) (http.Handler, *atomic.Int32) {
	next, seen := shop(), new(atomic.Int32)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"`+method+`"`)) && seen.Add(1) <= times {
			trouble(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	}), seen
}

func answers(status int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
	}
}

func TestOnlyHarmlessCallsAreRepeated(t *testing.T) {
	for name, c := range map[string]struct {
		trouble    http.HandlerFunc
		mayHaveRun bool
	}{
		"429":                  {answers(429), false},
		"503 with Retry-After": {answers(503, "Retry-After", "0"), false},
		"bare 503":             {answers(503), true},
		"502":                  {answers(502), true},
		"hang-up":              {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
		"stream that ends":     {answers(200, "Content-Type", "text/event-stream"), true},
		"half a reply":         {answers(200, "Content-Type", "application/json", "Content-Length", "9"), true},
	} {
		for _, way := range [][2]string{{"/", ""}, {"/", "2025-11-25"}, {"/sse", ""}} {
			if way[0] == "/sse" && (name == "stream that ends" || name == "half a reply") {
				continue // With SSE, the response to a POST carries no reply.
			}
			for tool, harmless := range map[string]bool{"echo": true, "update": false} {
				t.Run(fmt.Sprint(name, way, tool), func(t *testing.T) {
					handler, calls := troubled("tools/call", 2, c.trouble)
					server := httptest.NewServer(handler)
					t.Cleanup(server.Close)
					conn := dialURL(t, server.URL+way[0], quickly, client.WithRevision(way[1]))
					_, err := conn.Call(t.Context(), tool, nil)
					if harmless || !c.mayHaveRun {
						is(t, int32(3))(calls.Load(), err)
					} else if !errors.Is(err, client.ErrMayHaveRun) || calls.Load() != 1 {
						t.Errorf("got %v after %d calls, want one that may have run", err, calls.Load())
					}
				})
			}
		}
	}
}

func TestRetriesAreBounded(t *testing.T) {
	date := func(d time.Duration) string { return time.Unix(1e9, 0).Add(d).UTC().Format(http.TimeFormat) }
	for want, c := range map[string]struct {
		trouble http.HandlerFunc
		calls   int32
	}{
		"429 Too Many Requests (tried 4 times)": {answers(429), 4},
		"try again in 2m0s":                     {answers(429, "Retry-After", "120"), 1},
		"try again in 1h0m0s":                   {answers(503, "Date", date(0), "Retry-After", date(time.Hour)), 1},
		"try again in 45s":                      {answers(429, "Retry-After", "45"), 1}, // The wait would pass the deadline.
		"500 Internal Server Error":             {answers(500), 1},
		`get a token with the scope "a b"`:      {answers(403, "WWW-Authenticate", `Bearer error="insufficient_scope", scope="a b"`), 1},
		"send the header":                       {answers(401), 1},
		"more than 16 MiB": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(make([]byte, 17<<20))
		}, 1},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		handler, calls := troubled("tools/call", 99, c.trouble)
		_, err := dial(t, handler, quickly).Call(ctx, "echo", nil)
		cancel()
		if wantError(t, err, want); calls.Load() != c.calls {
			t.Errorf("%s: got %d calls, want %d", want, calls.Load(), c.calls)
		}
	}
}

// dialInProcess is for tests that run on synctest's clock.
func dialInProcess(t *testing.T, handler http.Handler, opts ...client.Option) *client.Client {
	t.Helper()
	return dialURL(t, "http://localhost/", append(opts, client.WithHTTPTransport(testservice.InProcess{Handler: handler}))...)
}

func TestConnectingWaitsAsToldAndKeepsItsRevision(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler, _ := troubled("server/discover", 1, answers(429, "Retry-After", "1"))
		began := time.Now()
		c := dialInProcess(t, handler, quickly)
		if waited := time.Since(began); waited < time.Second || c.Server().ProtocolVersion != "2026-07-28" {
			t.Errorf("got revision %s after %v", c.Server().ProtocolVersion, waited)
		}
	})
}

func TestCancellingEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		handler, _ := troubled("tools/call", 99, answers(429, "Retry-After", "50"))
		_, err := dialInProcess(t, handler).Call(ctx, "echo", nil)
		if wantError(t, err, "while waiting to try again"); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the cancellation", err)
		}
	})
}

func TestPollingOutlastsAnOutageOfAMinute(t *testing.T) {
	for outage, survives := range map[time.Duration]bool{50 * time.Second: true, 2 * time.Minute: false} {
		synctest.Test(t, func(t *testing.T) {
			server := runtime.NewServer(testservice.Tasks(), runtime.WithLogger(slog.New(slog.DiscardHandler)))
			defer server.DrainTasks()
			began := time.Now()
			c := dialInProcess(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Header.Get("Mcp-Method") == "tasks/get" && time.Since(began) < outage {
					w.WriteHeader(http.StatusBadGateway)
					return
				}
				server.Handler().ServeHTTP(w, r)
			}))
			_, err := c.Call(t.Context(), "echo", nil)
			if survives && err != nil || !survives && !errors.Is(err, client.ErrMayHaveRun) {
				t.Errorf("an outage of %v gave %v", outage, err)
			}
		})
	}
}

func TestCallsSurviveARestart(t *testing.T) {
	var current atomic.Pointer[http.Handler]
	current.Store(new(shop()))
	c := dial(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*current.Load()).ServeHTTP(w, r) }),
		quickly, client.WithRevision("2025-11-25"))
	current.Store(new(shop())) // The new server does not know the session.
	_, err := client.Call[string](t.Context(), c, "update", nil)
	if err != nil {
		t.Error(err)
	}
}

func TestRefusedConnectionNeverRan(t *testing.T) {
	server := httptest.NewUnstartedServer(shop())
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	c := dialURL(t, server.URL, quickly)
	server.Close()
	_, err := c.Call(t.Context(), "update", nil)
	if wantError(t, err, "(tried 4 times)"); errors.Is(err, client.ErrMayHaveRun) {
		t.Errorf("%v, but nothing was sent", err)
	}
}

func TestCredentialsStayWithTheirOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another origin got %v", r.Header) }))
	defer other.Close()
	routes := http.NewServeMux()
	routes.Handle("/away", http.RedirectHandler(other.URL+"?key=query-secret", http.StatusTemporaryRedirect))
	routes.Handle("/moved", http.RedirectHandler("/echo", http.StatusTemporaryRedirect))
	routes.HandleFunc("GET /sse", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other.URL)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	routes.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprint("got ", r.Header.Get("Api-Key"), " ", r.Header.Get("Authorization"), " ", r.URL.RawQuery), http.StatusForbidden)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	for path, want := range map[string]string{
		"/away": "go to no other origin", "/sse": "go to no other origin", "/moved": "got [hidden] [hidden]", "/echo": "key=[hidden]", "/%zz": "malformed",
	} {
		url := "http://me:password-secret@" + server.Listener.Addr().String() + path + "?key=query-secret"
		_, err := client.Dial(t.Context(), url, client.WithHeader("Api-Key", "header-secret"), quickly)
		if wantError(t, err, want); strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%v shows a secret", err)
		}
	}
}

func TestWebSocketIsLinkedOnlyOnRequest(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil || bytes.Contains(imports, []byte("websocket")) {
		t.Errorf("got %v and these imports:\n%s", err, imports)
	}
	_, err = client.Dial(t.Context(), "ws://127.0.0.1:1")
	wantError(t, err, "client.WithWebSocket")
}
