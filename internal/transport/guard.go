package transport

import (
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/share"
)

// HTTPRequest is an HTTP request that has passed the access check, with its response.
type HTTPRequest struct {
	*http.Request
	server   *Server
	w        http.ResponseWriter
	group    *group
	from     Sender
	atEnd    []func()
	arriving share.Hold // for a POST, until its messages are accepted
	// setsDeadline is false if the HTTP server has the same limit for the body, which costs less.
	setsDeadline bool

	ended   bool       // the handler is returning, so w must not be used
	writing sync.Mutex // held by WriteEvent, and guards ended
}

func (h *HTTPRequest) control() *http.ResponseController { return http.NewResponseController(h.w) }

// Guard calls serve, unless r is refused. Every transport over HTTP begins here.
func (s *Server) Guard(w http.ResponseWriter, r *http.Request, serve func(*HTTPRequest)) {
	server := serverOf(r)
	h := &HTTPRequest{Request: r, server: s, w: w, group: s.groupOf(server), from: s.senderOf(r)}
	h.setsDeadline = r.ContentLength != 0 && (server == nil || server.ReadTimeout != s.TransferTimeout)
	if h.setsDeadline {
		_ = h.control().SetReadDeadline(time.Now().Add(s.TransferTimeout)) // not every ResponseWriter has deadlines
	}
	if s.shareWithOrigin(w.Header(), r) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if err := s.checkAccess(r, h.from); err != nil {
		h.Refuse(http.StatusForbidden, err.Error())
		return
	}
	if !h.group.join() {
		h.refuse(nil, errClosing)
		return
	}
	defer h.end()
	if h.authenticate() {
		serve(h)
	}
}

func (h *HTTPRequest) end() {
	h.writing.Lock()
	h.ended = true
	h.writing.Unlock()
	for _, undo := range h.atEnd {
		undo()
	}
	h.group.leave()
}

// Closing reports whether the HTTP server that r came to is shutting down.
func (s *Server) Closing(r *http.Request) bool { return s.groupOf(serverOf(r)).closing.Err() != nil }

// serverOf returns nil for a request that no HTTP server has read, as in a test.
func serverOf(r *http.Request) *http.Server {
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	return server
}

// groupOf returns the group that drains when server shuts down, which would
// otherwise wait for open streams for ever.
func (s *Server) groupOf(server *http.Server) *group {
	g, known := s.groups.Load(server)
	if !known {
		if g, known = s.groups.LoadOrStore(server, newGroup(server != nil)); !known && server != nil {
			server.RegisterOnShutdown(func() { g.(*group).drain(s.DrainTimeout) })
		}
	}
	return g.(*group)
}

// arrivingSize is about what a POST takes before its body is charged, besides its headers.
const arrivingSize = 24 << 10

// readBody fills p with the body of a POST, or refuses the request and returns false.
func (h *HTTPRequest) readBody(p *packet) bool {
	s := h.server
	*p = packet{from: &h.from, headerSize: h.from.size(), account: h.from.Account(), values: h.Context(), group: h.group}
	if media, _, _ := strings.Cut(header(h.Header, "Content-Type"), ";"); !strings.EqualFold(strings.TrimSpace(media), "application/json") {
		h.Refuse(http.StatusUnsupportedMediaType, "the Content-Type must be application/json")
		return false
	}
	h.arriving = s.arriving.Hold(p.account)
	p.arriving = &h.arriving
	if !h.arriving.Wait(p.group.alive, arrivingSize+p.headerSize, httpSlotTimeout, httpSlotTimeout) {
		h.refuse(nil, ErrBusy)
		return false
	}
	body, err := s.read(p, h.Body, int(min(h.ContentLength, int64(s.MessageSize)+1)))
	switch {
	case err == nil:
	case errors.Is(err, errOverLimit):
		h.refuse(nil, &Refusal{Err: s.errTooLarge(), Status: http.StatusRequestEntityTooLarge})
	case errors.Is(err, ErrBusy):
		h.refuse(nil, ErrBusy)
	case errors.Is(err, os.ErrDeadlineExceeded):
		h.Refuse(http.StatusRequestTimeout, "the body did not arrive within "+s.TransferTimeout.String())
	default:
		h.Refuse(http.StatusBadRequest, "the body could not be read")
	}
	if err != nil {
		return false
	}
	_ = h.Body.Close() // or net/http looks for more of it
	if h.setsDeadline {
		_ = h.control().SetReadDeadline(time.Time{})
	}

	p.Packet = s.parse(body)
	for i := range p.Messages {
		if m := &p.Messages[i]; m.Err != nil {
			h.refuse(m, &Refusal{Err: m.Err, Status: http.StatusBadRequest})
			return false
		}
	}
	return true
}

// header is [http.Header.Get] for a name that is in canonical form already.
func header(h http.Header, name string) string {
	if values := h[name]; len(values) > 0 {
		return values[0]
	}
	return ""
}

var errResponseEnded = errors.New("the response has ended")

// WriteEvent writes a part of an event stream and flushes it, within the
// transfer timeout. The first call also sets the response's headers. Any
// goroutine may call it, and once the handler has returned it fails.
func (h *HTTPRequest) WriteEvent(parts ...[]byte) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	if h.ended {
		return errResponseEnded
	}
	if header := h.w.Header(); header.Get("Content-Type") != eventStream {
		header.Set("Content-Type", eventStream)
		header.Set("Cache-Control", "no-cache, no-transform")
		header.Set("X-Accel-Buffering", "no")
	}
	_ = h.control().SetWriteDeadline(time.Now().Add(h.server.TransferTimeout))
	defer h.control().SetWriteDeadline(time.Time{}) //nolint:errcheck // a stream may be quiet for as long as it likes
	for _, part := range parts {
		if _, err := h.w.Write(part); err != nil {
			return err
		}
	}
	if err := h.control().Flush(); !errors.Is(err, http.ErrNotSupported) {
		return err
	}
	return nil
}

// countStream counts the request as an open stream until it ends, or refuses it.
// The context ends when the server begins to shut down, or the token is no longer good.
func (h *HTTPRequest) countStream() (closing context.Context, ok bool) {
	s, account := h.server, h.from.Account()
	var slot share.Hold
	bytes, ok := s.takeStream(&slot, account)
	memory := s.memory.Hold(account)
	h.atEnd = append(h.atEnd, slot.Release, memory.Release)
	if !ok || !memory.Take(bytes+h.from.size()) {
		h.refuse(nil, ErrBusy)
		return nil, false
	}
	return h.whileValid(h.group.closing), true
}

// OpenStream makes the request the carrier of a stream, whose link connect
// returns. It returns nil if the request is refused or connect fails.
func (h *HTTPRequest) OpenStream(connect func() (Link, error)) *Stream {
	closing, ok := h.countStream()
	if !ok {
		return nil
	}
	link, err := connect()
	if err != nil {
		return nil
	}
	st := h.server.newStream(context.WithoutCancel(h.Context()), link, h.from)
	st.opener = h
	stop := context.AfterFunc(closing, st.conn.end)
	h.atEnd = append(h.atEnd, func() { stop() })
	if h.Method != http.MethodGet {
		_ = h.control().SetReadDeadline(time.Time{}) // the body may be the stream, whose messages are timed one by one
	}
	if pinger, ok := link.(interface{ Ping(context.Context) error }); ok {
		go st.keepAlive(pinger.Ping)
	}
	return st
}

// keepAlive has proxies leave a quiet stream open.
func (st *Stream) keepAlive(ping func(context.Context) error) {
	for {
		select {
		case <-st.broken.Done():
			return
		case <-time.After(mcp.DefaultStreamKeepAlive):
		}
		ctx, cancel := context.WithTimeout(st.broken, st.conn.server.TransferTimeout)
		_ = ping(ctx) // reading notices a broken connection
		cancel()
	}
}

// Deliver passes the body of a POST to a stream that the same caller opened, and
// answers with status 202. If st has ended or is another caller's, it
// does nothing and returns false.
func (h *HTTPRequest) Deliver(st *Stream) (found bool) {
	if st.broken.Err() != nil || st.from.Owner() != h.from.Owner() {
		return false
	}
	p := new(packet)
	defer p.release()
	if h.readBody(p) {
		p.group, p.from = st.group, new(h.from) // a copy, so that a call does not keep h in memory
		st.accept(p)
		h.w.WriteHeader(http.StatusAccepted)
	}
	return true
}
