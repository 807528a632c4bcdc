// Package sse serves the HTTP+SSE transport of protocol revision 2024-11-05, for
// clients that do not speak Streamable HTTP.
//
//	srv := runtime.NewServer(service, runtime.WithRoute("/sse", sse.Handler))
package sse

import (
	"context"
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// Handler serves srv under the same limits and rules of access as its Handler.
// A GET opens a stream, and names the URL, on the same path, to POST to.
func Handler(srv *runtime.Server) http.Handler {
	var streams sync.Map // session id to *transport.Stream
	return transport.Handler(srv, func(w http.ResponseWriter, r *transport.Request) {
		switch r.Method {
		case http.MethodGet:
			serveStream(r, &streams)
		case http.MethodPost:
			found, _ := streams.Load(r.URL.Query().Get("sessionid"))
			if stream, _ := found.(*transport.Stream); !r.Deliver(stream) {
				r.Refuse(http.StatusNotFound, "there is no such session; open a stream with GET, and POST to the URL that it names")
			}
		default:
			w.Header().Set("Allow", "GET, POST")
			r.Refuse(http.StatusMethodNotAllowed, "the method must be GET or POST")
		}
	})
}

// linger is how long a stream stays open after its last reply.
const linger = 250 * time.Millisecond

func serveStream(r *transport.Request, streams *sync.Map) {
	l := &link{get: r}
	l.open, l.end = context.WithCancel(r.Context())
	defer l.end()
	stream := r.OpenStream(func() (transport.Link, error) { return l, nil })
	if stream == nil {
		return
	}
	id := rand.Text()
	streams.Store(id, stream)
	defer streams.Delete(id)

	// The path is as the client sent it, before any prefix was stripped.
	path, _, _ := strings.Cut(r.RequestURI, "?")
	if r.WriteEvent([]byte("event: endpoint\ndata: "+path+"?sessionid="+id+"\n\n")) != nil {
		l.end()
	}
	stream.Serve()
	// The Go SDK's client drops the events that it has queued when a stream ends.
	select {
	case <-time.After(linger):
	case <-r.Context().Done():
	}
}

// link writes to the response to a GET. Its client's messages come in POSTs.
type link struct {
	get  *transport.Request
	open context.Context
	end  context.CancelFunc
}

func (l *link) Next() (io.Reader, error) {
	<-l.open.Done()
	return nil, l.open.Err()
}

func (l *link) Write(_ context.Context, message []byte) error {
	return l.get.WriteEvent([]byte("event: message\ndata: "), message, []byte("\n\n"))
}

func (l *link) Ping(context.Context) error { return l.get.WriteEvent([]byte(":\n\n")) }

func (l *link) Close() error {
	l.end()
	return nil
}

// SupportsProtocolVersion allows the revisions that have a handshake.
func (*link) SupportsProtocolVersion(revision string) bool { return revision < "2026-07-28" }
