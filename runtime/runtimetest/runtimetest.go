// Package runtimetest calls a service in a test as a client would: through
// defaults, validation, questions, middleware and tasks, in the same process.
//
//	c := runtimetest.New(t, MCPService(store))
//	order := runtimetest.Call[Order](c, "order_status", `{"order_id": "PT-1041"}`)
//
//	res := c.Call("order_status", map[string]any{"order_id": 1041})
//	// res.IsError, res.Text, res.Problems
package runtimetest

import (
	"context"
	"log/slog"
	"maps"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Client is a client of one server, for the length of a test. Its methods may be
// called concurrently, and fail the test if the protocol itself fails.
type Client struct {
	t       testing.TB
	server  *runtime.Server
	client  *client.Client
	session func() (*mcp.ClientSession, error) // connects on first use
	answers map[string]any
	confirm bool
}

// New serves service with opts, and connects to it as the local user. The
// server logs to the test's output.
func New(t testing.TB, service *runtime.Service, opts ...runtime.Option) *Client {
	t.Helper()
	log := &testLog{t: t}
	t.Cleanup(log.close)
	defaults := []runtime.Option{runtime.WithLocalCaller(), runtime.WithLogger(slog.New(slog.NewTextHandler(log, nil)))}
	server := runtime.NewServer(service, append(defaults, opts...)...)
	t.Cleanup(server.DrainTasks)
	return Connect(t, server)
}

// Connect connects to a server that the test built itself.
func Connect(t testing.TB, server *runtime.Server) *Client {
	t.Helper()
	c := &Client{t: t, server: server}
	c.connect(nil)
	return c
}

// As returns a client whose calls come from caller's ID, Scopes, Claims and
// Header. It is the local user only if caller.Local is set and the server has one.
func (c *Client) As(caller runtime.Caller) *Client {
	c.t.Helper()
	extra := &mcp.RequestExtra{Header: caller.Header}
	if !caller.Local {
		extra.TokenInfo = &auth.TokenInfo{UserID: caller.ID, Scopes: caller.Scopes, Extra: caller.Claims, Expiration: caller.Expires}
	}
	other := *c
	other.connect(extra)
	return &other
}

// Answering returns a client whose user answers the question for a parameter,
// named in snake_case, with a struct, a map or JSON. Questions that have no
// answer are declined.
func (c *Client) Answering(parameter string, answer any) *Client {
	other := *c
	other.answers = map[string]any{}
	maps.Copy(other.answers, c.answers)
	other.answers[parameter] = answer
	return &other
}

// Confirming returns a client whose user says yes to plain confirmations.
func (c *Client) Confirming() *Client {
	other := *c
	other.confirm = true
	return &other
}

// Session returns an SDK client of the same caller, for lists and anything else
// that Client lacks. It has a connection of its own, and does not accept tasks.
func (c *Client) Session() *mcp.ClientSession {
	c.t.Helper()
	session, err := c.session()
	if err != nil {
		c.t.Fatalf("connecting to the server: %v", err)
	}
	return session
}

func (c *Client) connect(extra *mcp.RequestExtra) {
	c.t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	c.t.Cleanup(func() {
		stop()
		serving.Wait() // The clients end when the server closes their connections.
	})
	serve := func() mcp.Transport {
		near, far := mcp.NewInMemoryTransports()
		serving.Go(func() {
			if err := c.server.ServeTransport(ctx, &callerTransport{Transport: far, extra: extra}); err != nil {
				c.t.Logf("the server stopped: %v", err) // The client sees only that its connection has closed.
			}
		})
		return near
	}
	var err error
	c.client, err = client.Connect(ctx, serve(), client.WithInfo("runtimetest", "1"), client.WithAnswers(answerFromContext))
	if err != nil {
		c.t.Fatalf("connecting to the server: %v", err)
	}
	c.session = sync.OnceValues(func() (*mcp.ClientSession, error) {
		return mcp.NewClient(&mcp.Implementation{Name: "runtimetest", Version: "1"}, &mcp.ClientOptions{
			Capabilities:   &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{}},
			MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // The test sees each round of questions.
		}).Connect(ctx, serve(), nil)
	})
}

// callerTransport adds the caller's identity to each request that the server reads.
type callerTransport struct {
	mcp.Transport
	mcp.Connection
	extra *mcp.RequestExtra
}

func (t *callerTransport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *callerTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	m, err := t.Connection.Read(ctx)
	if request, ok := m.(*jsonrpc.Request); ok && request != nil {
		request.Extra = t.extra
	}
	return m, err
}

// testLog writes to a test's log until the test is over. A function that timed
// out may still log after that.
type testLog struct {
	mu sync.Mutex
	t  testing.TB
}

func (l *testLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.t == nil {
		return len(p), nil
	}
	return l.t.Output().Write(p)
}

func (l *testLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.t = nil
}
