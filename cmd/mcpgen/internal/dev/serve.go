package dev

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// ServeStdio serves one host on standard input and output, until the input or ctx ends.
func (s *Server) ServeStdio(ctx context.Context) error {
	link, err := transport.Connect(ctx, &mcp.StdioTransport{})
	if err != nil {
		return err
	}
	return s.run(ctx, func(firstBuildDone <-chan struct{}) error {
		// The end of the input fails the requests that wait for a build, and a script
		// ends its input at once.
		<-firstBuildDone
		return s.newTransport().ServeLink(ctx, link, true)
	})
}

// ListenAndServe serves Streamable HTTP at /mcp on a loopback address until ctx ends.
func (s *Server) ListenAndServe(ctx context.Context, addr string) error {
	const path = "/mcp"
	server, mux := s.newTransport(), http.NewServeMux()
	mux.Handle(path, server)
	mux.Handle(path+"/{$}", server)
	return s.run(ctx, func(<-chan struct{}) error { return server.ListenAndServe(ctx, addr, path, mux) })
}

func (s *Server) newTransport() *transport.Server {
	config := transport.DefaultConfig()
	config.Depth, config.DecodedSize = parseLimits.Depth, parseLimits.Decoded
	config.FixedAccess = true
	return transport.NewServer(handler{s}, config)
}

// handler is a [Server] as the transport sees it.
type handler struct{ server *Server }

// Open gives a stream or a session a relay of its own. Single POSTs of the same revision share one.
func (h handler) Open(conn *transport.Conn) transport.Receiver {
	c := &connection{conn: conn, relay: h.server.shared[min(conn.PostRevision, transport.Stateless)]}
	if conn.PostRevision == "" {
		c.relay = newRelay(h.server, c)
		h.server.addRelay(c.relay)
	}
	return c
}

func newSharedRelays(s *Server) map[string]*relay {
	relays := map[string]*relay{}
	for _, revision := range mcp.SupportedProtocolVersions() {
		relays[revision] = newRelay(s, nil)
		if revision < transport.Stateless {
			relays[revision].session = standInSession(revision)
		}
	}
	return relays
}

// NeedsSessions is always true, because an older host hears of a reload only in a session.
func (handler) NeedsSessions() bool { return true }

// Refused does nothing, because the host is told the reason and dev keeps no audit log.
func (handler) Refused(context.Context, transport.Sender, *wire.Message, *transport.Refusal) {}

// connection receives the messages of one host.
type connection struct {
	conn   *transport.Conn
	relay  *relay
	output writeQueue
}

func (c *connection) ownsRelay() bool { return c.relay.owner == c }

func (c *connection) Serve(r *transport.Request) {
	c.relay.serve(&call{request: r, from: c})
	if c.ownsRelay() {
		c.relay.server.noteUse(c.relay)
	}
}

// Receive ignores a message without a session, since an id in it could be any host's.
func (c *connection) Receive(_ transport.Sender, m *wire.Message) {
	if c.ownsRelay() {
		c.relay.fromHost(m)
	}
}

func (c *connection) Close() {
	if c.ownsRelay() {
		c.relay.close()
		c.relay.server.removeRelay(c.relay)
	}
}
