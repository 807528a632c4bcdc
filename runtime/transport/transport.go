// Package transport is for writing a transport of your own over HTTP, with the
// same access check, authentication, limits and draining as the built-in ones.
// Packages websocket and sse use nothing else.
//
// A transport that is not carried by HTTP needs none of this. Implement the SDK's
// mcp.Transport, and pass it to [runtime.Server.ServeTransport].
package transport

import (
	"context"
	"io"
	"net/http"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime"
)

// Link carries JSON-RPC messages to and from one client.
//
// It may have two more methods. Ping(context.Context) error is called every 30
// seconds, so that proxies leave a quiet stream open. With
// SupportsProtocolVersion(revision string) bool, only those revisions are offered.
type Link interface {
	// Next waits for a message, which the server reads to its end before it calls
	// Next again. The link need not limit its size. Next returns io.EOF if the client
	// has no more to say but may still be listening, and any other error if it is gone.
	Next() (io.Reader, error)
	// Write sends a message, and gives up when ctx ends. It is called by one
	// goroutine at a time, and must not keep message.
	Write(ctx context.Context, message []byte) error
	// Close ends the link, and makes a Next that is waiting return. A Write or a
	// Ping may still be under way.
	Close() error
}

// Handler returns a handler that calls serve for each request that srv allows,
// and refuses the others. It suits [runtime.WithRoute].
func Handler(srv *runtime.Server, serve func(http.ResponseWriter, *Request)) http.Handler {
	server := srv.Handler().(*transport.Server)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.Guard(w, r, func(h *transport.HTTPRequest) { serve(w, &Request{h.WithContext(h.Context()), h}) })
	})
}

// Request is an HTTP request whose origin, host and token have been checked.
type Request struct {
	*http.Request
	guarded *transport.HTTPRequest
}

// Refuse answers with an HTTP status and a JSON-RPC error, and tells the server's observers.
func (r *Request) Refuse(status int, message string) { r.guarded.Refuse(status, message) }

// WriteEvent writes the parts of a server-sent event, and flushes them within
// the server's transfer timeout. The first call also sets the response's headers.
// Any goroutine may call it, and once the handler has returned it fails.
func (r *Request) WriteEvent(parts ...[]byte) error { return r.guarded.WriteEvent(parts...) }

// OpenStream counts the request as one of its caller's open streams, and then
// calls connect for the link. It returns nil if it has refused the request, or if
// connect fails. Otherwise, call the stream's Serve before the handler returns.
func (r *Request) OpenStream(connect func() (Link, error)) *Stream {
	stream := r.guarded.OpenStream(func() (transport.Link, error) { return connect() })
	if stream == nil {
		return nil
	}
	return &Stream{stream}
}

// Deliver is for a transport whose client sends its messages in requests of their
// own. It passes the request's body to a stream, and answers with status 202 or a
// refusal. If stream is nil, has ended or is another caller's, it does nothing and returns false.
func (r *Request) Deliver(stream *Stream) (found bool) {
	return stream != nil && r.guarded.Deliver(stream.stream)
}

// Stream is the connection of one client. Its caller is the one who opened it,
// whose token is checked again for each request.
type Stream struct{ stream *transport.Stream }

// Serve answers the client until it leaves, its token is no longer good, or the
// server shuts down. It then waits for the calls in flight, and closes the link.
func (s *Stream) Serve() { _ = s.stream.Serve() } // a client that leaves is no fault
