package runtime_test

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

// route is a way to reach a server.
type route struct {
	name, revision string
	overHTTP       bool
	opts           []runtime.Option
}

var routes = []route{
	{name: "stream", revision: "2026-07-28"},
	{name: "stream", revision: "2025-11-25"},
	{name: "HTTP", revision: "2026-07-28", overHTTP: true},
	{name: "HTTP session", revision: "2025-11-25", overHTTP: true},
	{name: "HTTP without a session", revision: "2025-06-18", overHTTP: true, opts: []runtime.Option{runtime.WithoutSessions()}},
}

// side is a server with the fast path on or off, and its one client.
type side struct {
	t       testing.TB
	route   route
	server  *runtime.Server
	events  logBuffer
	session string
	in      *bufio.Reader
	out     io.Writer
	wasFast atomic.Bool // the last request took the fast path
}

func newSide(t testing.TB, r route, isFast bool) *side {
	s := &side{t: t, route: r}
	s.server = runtime.NewServer(testservice.Everything(), runtime.WithOptions(r.opts...),
		runtime.WithLogger(slog.New(slog.DiscardHandler)), runtime.WithBearerAuth(new(testservice.Keys).Verify), runtime.WithObserver(s.observe),
		runtime.WithMaxMessageSize(64<<10), runtime.WithPageSize(12),
		runtime.WithFilter(func(_ context.Context, _ runtime.Caller, e runtime.Entry) bool {
			return e.Groups == nil && e.Name != "print" && e.Name != "wait" && e.Name != "stubborn"
		}))
	s.server.Add(testservice.Guarded())
	s.server.Add(oddService())
	if !isFast {
		s.server.SDK()
	}
	if !r.overHTTP {
		fromClient, toServer := io.Pipe()
		fromServer, toClient := io.Pipe()
		s.in, s.out = bufio.NewReader(fromServer), toServer
		go func() {
			_ = s.server.ServeTransport(t.Context(), &mcp.IOTransport{Reader: fromClient, Writer: toClient})
		}()
		t.Cleanup(func() { fromServer.Close() })
	}
	if r.revision == "2026-07-28" {
		s.send(r.request("tools/list", ""), nil)
	} else {
		s.send(r.request("initialize", `"protocolVersion":"`+r.revision+`","capabilities":{},"clientInfo":{"name":"a","version":"1"}`), nil)
		s.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`, nil)
	}
	return s
}

func (s *side) observe(ctx context.Context, e *runtime.Event) (context.Context, func()) {
	if e.ID != "" {
		s.wasFast.Store(bytes.Contains(debug.Stack(), []byte("fastRequest")))
	}
	return ctx, func() {
		if e.ID != "" { // nobody waits for a notification
			fmt.Fprintln(&s.events, e.Method, e.ID, e.Revision, toJSON(e.Meta), e.Caller.ID, e.Caller.Scopes, e.Caller.Local, e.Entry, e.Outcome, e.Code)
		}
	}
}

const clientMeta = `"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientInfo":{"name":"a","version":"1"},` +
	`"io.modelcontextprotocol/clientCapabilities":{"roots":{"listChanged":true},"elicitation":{"form":{}}}`

func (r route) request(method, params string, meta ...string) string {
	if r.revision == "2026-07-28" {
		meta = append(meta, clientMeta)
	}
	if meta != nil {
		params = strings.TrimPrefix(params+`,"_meta":{`+strings.Join(meta, ",")+`}`, ",")
	}
	return `{"jsonrpc":"2.0","id":7,"method":"` + method + `","params":{` + params + `}}`
}

func parse(body string) wire.Packet {
	return wire.Parse(wire.Trim([]byte(body)), wire.Limits{Depth: 100, Decoded: 1 << 26, Batch: 1024})
}

// send returns all that a client and an observer can tell of a request.
func (s *side) send(body string, change func(http.Header)) string {
	observed := len(s.events.String())
	var seen []string
	if s.route.overHTTP {
		seen = s.post(body, change)
	} else {
		seen = s.write(body)
	}
	return varying.ReplaceAllString(strings.Join(append(seen, s.events.String()[observed:]), "\n"), "$1")
}

// varying finds what differs from run to run: random text, the time to wait, and
// which of several bad answers the SDK happens to name.
var varying = regexp.MustCompile(`(reference |"requestState":"|try again in |"retryAfterSeconds":)[\w.-]+|inputResponses\[.*`)

func (s *side) write(body string) (lines []string) {
	fmt.Fprintln(s.out, body)
	m := parse(body).Messages[0]
	for waiting := m.IsCall() || m.Err != nil && !m.Response; waiting; {
		line, err := s.in.ReadString('\n')
		if err != nil {
			s.t.Fatalf("%s: %v", body, err)
		}
		method := parse(line).Messages[0].Method
		if waiting = method != ""; !strings.HasSuffix(method, "list_changed") {
			lines = append(lines, line)
		}
	}
	return lines
}

func (s *side) post(body string, change func(http.Header)) (seen []string) {
	r := httptest.NewRequest(http.MethodPost, "http://localhost/", strings.NewReader(body))
	m := parse(body).Messages[0]
	for name, value := range map[string]string{
		"Content-Type": "application/json", "Accept": "application/json, text/event-stream", "Authorization": "Bearer ada+read", "Team": "blue",
		"Mcp-Protocol-Version": s.route.revision, "Mcp-Session-Id": s.session, "Mcp-Method": m.Method, "Mcp-Name": cmp.Or(m.Name, m.URI),
	} {
		if value != "" {
			r.Header.Set(name, value)
		}
	}
	if change != nil {
		change(r.Header)
	}
	w := httptest.NewRecorder()
	s.server.Handler().ServeHTTP(w, r)
	if s.session == "" {
		s.session = w.Header().Get("Mcp-Session-Id")
	}
	header := w.Header().Clone()
	for _, name := range []string{"Retry-After", "Content-Length"} { // they vary with the time to wait
		if header[name] != nil {
			header.Set(name, "some")
		}
	}
	return []string{fmt.Sprint(w.Code, header), w.Body.String()}
}

// pair is two servers that differ only in the fast path.
type pair struct{ on, off *side }

func newPair(t testing.TB, r route) pair { return pair{newSide(t, r, true), newSide(t, r, false)} }

func (p pair) compare(t *testing.T, body string, change func(http.Header)) string {
	t.Helper()
	on, off := p.on.send(body, change), p.off.send(body, change)
	if on != off {
		t.Errorf("%.2000s\nwith the fast path:\n%.2000s\nwithout:\n%.2000s", body, on, off)
	}
	return on
}

func onEveryRoute(t *testing.T, test func(*testing.T, route, pair)) {
	for _, r := range routes {
		t.Run(r.name+" "+r.revision, func(t *testing.T) {
			t.Parallel()
			test(t, r, newPair(t, r))
		})
	}
}

func TestTheFastPathIsTakenUntilTheSDKIs(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, r route, p pair) {
		requests := []string{
			r.request("tools/call", `"name":"echo","arguments":{"text":"<"}`, `"progressToken":1`),
			r.request("tools/list", ""),
			r.request("resources/read", `"uri":"shop://policy"`),
			r.request("prompts/get", `"name":"review","arguments":{"text":"a","n":"1"}`),
		}
		for _, request := range requests {
			contains(t, p.compare(t, request, nil), `"result":`)
			equal(t, p.on.wasFast.Load(), true)
			equal(t, p.off.wasFast.Load(), false)
		}

		p.on.server.SDK().AddReceivingMiddleware(func(mcp.MethodHandler) mcp.MethodHandler {
			return func(context.Context, string, mcp.Request) (mcp.Result, error) { return nil, io.ErrClosedPipe }
		})
		for _, request := range requests {
			contains(t, p.on.send(request, nil), io.ErrClosedPipe.Error())
		}
	})
}

func TestTheFastPathFollowsTheLogLevel(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, r route, p pair) {
		for _, level := range []string{"error", "warning", "debug"} {
			p.compare(t, r.request("logging/setLevel", `"level":"`+level+`"`), nil)
			got := p.compare(t, r.request("tools/call", `"name":"count","arguments":{"n":2}`, `"progressToken":"p"`, `"io.modelcontextprotocol/logLevel":"`+level+`"`), nil)
			contains(t, got, `"progress":1,`, `"progress":2,`)
			if r.opts == nil {
				equal(t, strings.Contains(got, "counted"), level != "error")
				equal(t, strings.Contains(got, "starting"), level == "debug")
			}
		}
	})
}

func TestTheFastPathFollowsAddAndRemove(t *testing.T) {
	onEveryRoute(t, func(t *testing.T, r route, p pair) {
		extra := serviceOfTools(testservice.Tool("added", 0, shapes))
		list, call := r.request("tools/list", ""), r.request("tools/call", `"name":"added"`)
		p.on.server.Add(extra)
		p.off.server.Add(extra)
		contains(t, p.compare(t, list, nil), `"added"`)
		contains(t, p.compare(t, call, nil), "Done.")
		p.on.server.Remove(extra)
		p.off.server.Remove(extra)
		lacks(t, p.compare(t, list, nil), `"added"`)
		contains(t, p.compare(t, call, nil), "unknown tool")
	})
}

func TestASlowCallOnTheFastPathKeepsItsConnectionAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := testservice.Tool("slow", 0, func(context.Context, *bind.Request, *testservice.Args) (bind.Result, error) {
			time.Sleep(2*mcp.DefaultStreamKeepAlive + time.Second)
			return bind.Text("late"), nil
		})
		s := &side{t: t, route: routes[2], server: runtime.NewServer(serviceOfTools(slow), runtime.WithAnonymousAccess())}
		contains(t, s.send(s.route.request("tools/call", `"name":"slow"`), nil), "\n:\n\n:\n\nevent: message\ndata: {", `"text":"late"`)
	})
}
