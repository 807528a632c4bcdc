package runtime_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

func (p *process) host() string {
	u, _ := url.Parse(p.url)
	return u.Host
}

func TestOriginHostAndForwarding(t *testing.T) {
	t.Parallel()
	const served = `"n":1`
	for _, revision := range []string{newer, older} {
		plain, proxied := start(t, "http", revision), start(t, "http", revision, "proxy", "anonymous")
		for _, test := range []struct {
			p      *process
			header http.Header
			want   string
		}{
			{plain, http.Header{"Origin": {"http://" + plain.host()}}, served},
			{plain, http.Header{"Host": {"LocalHost:1"}}, served},
			{plain, http.Header{"Host": {"[::1]:1"}}, served},
			{plain, http.Header{"Origin": {"https://other.example"}}, `the Origin "https://other.example" is not allowed`},
			{plain, http.Header{"Origin": {"http://127.0.0.1:1"}}, "the Origin"},
			{plain, http.Header{"Origin": {"null"}}, "the Origin"},
			{plain, http.Header{"Sec-Fetch-Site": {"cross-site"}}, "other web pages"},
			{plain, http.Header{"Host": {"other.example"}, "Origin": {"http://other.example"}}, "runtime.WithAllowedHosts"},
			{plain, http.Header{"Host": {"localhost.other.example"}}, "runtime.WithAllowedHosts"},
			{plain, http.Header{"X-Forwarded-For": {"192.0.2.1"}}, "authentication before the server's Handler, or serve anyone with runtime.WithAnonymousAccess()"},
			{plain, http.Header{"Forwarded": {"for=192.0.2.1"}}, "WithAnonymousAccess"},
			{proxied, http.Header{"Host": {"MCP.example.com:443"}, "X-Forwarded-For": {"192.0.2.1"}}, served},
			{proxied, http.Header{"Origin": {"https://mcp.example.com"}}, served},
			{proxied, http.Header{"Origin": {"https://mcp.example.com:8443"}}, "the Origin"},
			{proxied, http.Header{"Host": {"other.example"}}, "runtime.WithAllowedHosts"},
		} {
			test.p.header = test.header
			reply := test.p.call("echo", nil)
			contains(t, reply.text(), test.want)
			if test.want != served {
				equal(t, reply.status, http.StatusForbidden)
				equal(t, test.p.status(http.MethodGet, ""), http.StatusForbidden)
			}
		}
	}
}

func TestRunRefusesAnAddressThatOthersCanReach(t *testing.T) {
	t.Parallel()
	for _, addr := range []string{":0", "0.0.0.0:0"} {
		ctx, cancel := context.WithTimeout(t.Context(), hung)
		out, err := exec.CommandContext(ctx, os.Args[0], "serve", addr, "local").CombinedOutput()
		cancel()
		contains(t, fmt.Sprint(err, string(out)), "exit status 1", "listen on localhost", "authentication", "runtime.WithAnonymousAccess()")
	}
}

func TestRunSaysHowToWriteAnAddress(t *testing.T) {
	contains(t, fmt.Sprint(runtime.NewServer(testservice.Tools()).Run(t.Context(), "8080")), "missing port", "such as localhost:8080")
}

// The requests here are never sent: they go straight to the handler.
func TestHandlerAndRemoteRequests(t *testing.T) {
	verify := func(context.Context, string, *http.Request) (*auth.TokenInfo, error) {
		return &auth.TokenInfo{UserID: "ada", Expiration: time.Now().Add(time.Hour)}, nil
	}
	handler := func(opts ...runtime.Option) http.Handler {
		return runtime.NewServer(testservice.Tools(), opts...).Handler()
	}
	anonymous := runtime.WithAnonymousAccess()
	for _, test := range []struct {
		handler      http.Handler
		origin, want string
	}{
		{handler(), "", "refuses remote and forwarded requests"},
		{handler(runtime.WithLocalCaller()), "", "refuses remote and forwarded requests"},
		{handler(anonymous), "", "id= local=false"},
		{handler(anonymous, runtime.WithLocalCaller()), "", "id= local=true"},
		{auth.RequireBearerToken(verify, nil)(handler(runtime.WithLocalCaller())), "", "id=ada local=false"},
		{handler(anonymous), "http://intranet.example", "runtime.WithAllowedHosts"},
		{handler(anonymous, runtime.WithAllowedHosts("mcp.example.com")), "", "runtime.WithAllowedHosts"},
	} {
		p := &process{url: "http://intranet.example/mcp", revision: newer, header: http.Header{"Host": {"intranet.example"}, "Authorization": {"Bearer x"}}}
		if test.origin != "" {
			p.header.Set("Origin", test.origin)
		}
		_, body := p.request("tools/call", object{"name": "caller"})
		req := p.newRequest(context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 2)}), http.MethodPost, body)
		req.RemoteAddr = "192.0.2.1:1234"
		response := httptest.NewRecorder()
		test.handler.ServeHTTP(response, req)
		contains(t, response.Body.String(), test.want)
	}
}

func TestOlderClientsDisconnectCancelsNothing(t *testing.T) {
	t.Parallel()
	for _, sessions := range []string{"sessions", "no sessions"} {
		p := start(t, "http", older, sessions)
		id := p.begin("wait", object{"n": forever})
		p.awaitLog("wait started", 1)
		p.hangUp()

		session := p.header.Get("Mcp-Session-Id")
		p.shakeHands()
		p.cancel(id) // nor does another client's notice
		equal(t, p.call("wait", object{"n": 100}).text(), "waited")
		lacks(t, p.stderr.String(), "wait cancelled")

		p.header.Set("Mcp-Session-Id", session)
		p.cancel(id)
		p.awaitLog("wait cancelled", 1)
	}
}

func TestSessionsOnlyWhenNeeded(t *testing.T) {
	t.Parallel()
	for opts, kept := range map[string]bool{"local": false, "sessions": true, "everything": true, "everything,no sessions": false} {
		p := start(t, "http", older, strings.Split(opts, ",")...)
		equal(t, strings.Contains(p.shakeHands().raw, `"listChanged":true`), kept)
		equal(t, p.status(http.MethodGet, "") == http.StatusOK, kept)
		if !kept { // then any replica will do
			p.url = start(t, "http", newer).url
			contains(t, p.call("echo", nil).text(), `"n":1`)
		}
	}
}

func TestSessionsExpireUnlessInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		handler := runtime.NewServer(testservice.Tools(), runtime.WithSessions(), runtime.WithSessionTimeout(time.Minute)).Handler()
		p := &process{url: "http://localhost/mcp", revision: older, header: http.Header{}}
		_, initialize := p.request("initialize", object{"protocolVersion": older})
		_, ping := p.request("ping", object{})
		p.header.Set("Mcp-Session-Id", p.serve(t.Context(), handler, http.MethodPost, initialize).Header().Get("Mcp-Session-Id"))

		listening, stop := context.WithTimeout(t.Context(), time.Hour)
		defer stop()
		equal(t, p.serve(listening, handler, http.MethodGet, "").Code, http.StatusOK)
		time.Sleep(59 * time.Second)
		equal(t, p.serve(t.Context(), handler, http.MethodPost, ping).Code, http.StatusOK)
		time.Sleep(61 * time.Second)
		equal(t, p.serve(t.Context(), handler, http.MethodPost, ping).Code, http.StatusNotFound)
	})
}

func TestSessionsAreCapped(t *testing.T) {
	t.Parallel()
	p := start(t, "http", older, "sessions", "2 sessions")
	idlest := p.header.Clone()
	for i := range 2 {
		p.shakeHands()
		p.begin("wait", object{"n": forever})
		p.awaitLog("wait started", i+1)
	}
	busy := p.header.Clone()
	equal(t, p.shakeHands().status, http.StatusTooManyRequests)
	p.header = idlest
	contains(t, p.call("echo", nil).text(), "the session has ended")

	p.header = busy
	equal(t, p.status(http.MethodDelete, ""), http.StatusNoContent)
	p.awaitLog("wait cancelled", 1)
}

func TestSlowClientsAreCutOff(t *testing.T) {
	t.Parallel()
	p := start(t, "http", newer, "brief headers", "brief transfer", "brief idling", "1 request")
	dial := func(text string) net.Conn {
		conn, err := net.Dial("tcp", p.host())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(hung))
		_, _ = io.WriteString(conn, text)
		return conn
	}
	const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nAccept: */*\r\n"
	for text, want := range map[string]string{
		head:                                 "",
		head + "Content-Length: 99\r\n\r\n{": "the body did not arrive within 300ms",
		head + "Content-Length: 1\r\n\r\n{":  "not valid JSON", // and then idle
	} {
		response, err := io.ReadAll(dial(text))
		if err != nil {
			t.Errorf("after %q: %v", text, err)
		}
		contains(t, string(response), want)
	}

	// On a busy machine, even a client that is not slow can take longer than that to send its headers.
	p = start(t, "http", newer, "brief transfer", "1 request")
	equal(t, p.call("wait", object{"n": 700}).text(), "waited") // a slow call is not a slow client

	body := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"repeat","arguments":{"text":"x","n":8000000}}}`
	reader := dial(fmt.Sprintf("%sContent-Length: %d\r\n\r\n%s", head, len(body), body))
	if _, err := reader.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the slot of the client that does not read", func() bool {
		return p.status(http.MethodPost, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`) != http.StatusTooManyRequests
	})
}

type userKey struct{}

func TestSessionSeesEachRequestsOwnContextValues(t *testing.T) {
	service := runtime.NewService(bind.Service{Tools: []bind.Tool{
		testservice.Tool("user", 0, func(ctx context.Context, _ *bind.Request, _ *testservice.Args) (bind.Result, error) {
			return bind.Text(fmt.Sprint(ctx.Value(userKey{}))), nil
		}),
	}})
	handler := runtime.NewServer(service, runtime.WithSessions()).Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user := r.Header.Get("User"); user != "" {
			r = r.WithContext(context.WithValue(r.Context(), userKey{}, user))
		}
		handler.ServeHTTP(w, r)
	}))
	defer server.Close()
	p := &process{t: t, url: server.URL, revision: older, header: http.Header{"User": {"ada"}}, inbox: make(chan message, 1)}
	p.shakeHands()
	for user, want := range map[string]string{"bob": "bob", "": "<nil>"} {
		p.header.Set("User", user)
		equal(t, p.call("user", nil).text(), want)
	}
}

func TestOwnServersShutdownEndsStreams(t *testing.T) {
	server := httptest.NewServer(runtime.NewServer(testservice.Everything()).Handler())
	defer server.Close()
	for _, revision := range []string{newer, older} {
		session := connect(t, &mcp.StreamableClientTransport{Endpoint: server.URL, MaxRetries: -1}, revision, nil)
		if err := session.Subscribe(t.Context(), &mcp.SubscribeParams{URI: "shop://policy"}); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	defer cancel()
	if err := server.Config.Shutdown(ctx); err != nil {
		t.Fatal(err)
	}
}
