// Package sse serves the HTTP+SSE transport of protocol revision 2024-11-05, for
// clients that do not speak Streamable HTTP.
//
//	srv := runtime.NewServer(service, runtime.WithRoute("/sse", sse.Handler))
package sse

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime"
)

// Handler serves srv under the same limits and rules of access as its Handler.
// A GET opens a stream, and names the URL, on the same path, to POST to.
func Handler(srv *runtime.Server) http.Handler {
	return &handler{door: srv.Handler().(*transport.Door)}
}

// linger is how long a stream stays open after its last reply.
const linger = 250 * time.Millisecond

type handler struct {
	door  *transport.Door
	links sync.Map // session id to *link
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.door.Guard(w, r, func(visit *transport.Visit, r *http.Request) {
		switch r.Method {
		case http.MethodGet:
			h.stream(visit, r)
		case http.MethodPost:
			h.post(visit, r)
		default:
			visit.Header().Set("Allow", "GET, POST")
			visit.Refuse(http.StatusMethodNotAllowed, "the method must be GET or POST")
		}
	})
}

func (h *handler) stream(visit *transport.Visit, r *http.Request) {
	closing, ok := visit.OpenStream()
	if !ok {
		return
	}
	l := &link{visit: visit, inbox: make(chan transport.Frame)}
	l.open, l.end = context.WithCancel(r.Context())
	defer l.Close()
	id := rand.Text()
	h.links.Store(id, l)
	defer h.links.Delete(id)

	visit.Header().Set("Content-Type", "text/event-stream")
	visit.Header().Set("Cache-Control", "no-cache, no-transform")
	visit.Header().Set("X-Accel-Buffering", "no")
	// The path as the client sent it, before any prefix was stripped.
	path, _, _ := strings.Cut(r.RequestURI, "?")
	if l.send("event: endpoint\ndata: %s?sessionid=%s\n\n", path, id) == nil {
		defer transport.KeepAlive(func() { _ = l.send(":\n\n") })()
		_ = h.door.Serve(closing, l, false) // a client that leaves is no fault
	}
	// The Go SDK's client drops the events that it has queued when a stream ends.
	select {
	case <-time.After(linger):
	case <-r.Context().Done():
	}
}

func (h *handler) post(visit *transport.Visit, r *http.Request) {
	const ended = "there is no such session; open a stream with GET, and POST to the URL that it names"
	found, _ := h.links.Load(r.URL.Query().Get("sessionid"))
	l, _ := found.(*link)
	if l == nil || l.visit.Owner() != visit.Owner() {
		visit.Refuse(http.StatusNotFound, ended)
		return
	}
	visit.PassBody(func(frame transport.Frame) bool {
		select {
		case l.inbox <- frame:
			visit.WriteHeader(http.StatusAccepted)
			return true
		case <-l.open.Done():
			visit.Refuse(http.StatusNotFound, ended)
			return false
		}
	})
}

// link reads from the POSTs of a session, and writes to its GET.
type link struct {
	visit *transport.Visit
	inbox chan transport.Frame
	open  context.Context
	end   context.CancelFunc
	mu    sync.Mutex // held while visit is in use
}

func (l *link) Read() (transport.Frame, error) {
	select {
	case frame := <-l.inbox:
		return frame, nil
	case <-l.open.Done():
		return transport.Frame{}, l.open.Err()
	}
}

func (l *link) Write(_ context.Context, data []byte) error {
	return l.send("event: message\ndata: %s\n\n", data)
}

func (l *link) send(format string, args ...any) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.open.Err(); err != nil {
		return err
	}
	if _, err := fmt.Fprintf(l.visit, format, args...); err != nil {
		return err
	}
	return l.visit.FlushError()
}

// Close waits for a write under way, as the response must not outlive its handler.
func (l *link) Close() error {
	l.end()
	l.mu.Lock()
	defer l.mu.Unlock()
	return nil
}

func (*link) SupportsProtocolVersion(revision string) bool { return revision < transport.Stateless }
