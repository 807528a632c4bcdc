package dev

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// ListenAndServe serves Streamable HTTP at /mcp on a loopback address until ctx ends.
func (s *Server) ListenAndServe(ctx context.Context, addr string) error {
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return fmt.Errorf("%w; write an address such as localhost:8080", err)
	}
	if !isLoopback(host) {
		return fmt.Errorf("dev has no authentication, so it serves only this machine; listen on localhost:%s", port)
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	defer listener.Close()
	web := &http.Server{ReadHeaderTimeout: 10 * time.Second}
	err = s.run(ctx, func() error {
		e := &endpoint{server: s, stateless: s.newRelay(nil)}
		routes := http.NewServeMux()
		routes.Handle("/mcp", e)
		routes.Handle("/mcp/{$}", e)
		web.Handler = routes
		s.say("listening at http://%s/mcp", listener.Addr())
		defer context.AfterFunc(ctx, func() { listener.Close() })()
		err := web.Serve(listener)
		e.endSessions()
		if ctx.Err() != nil {
			return nil
		}
		return err
	})
	// The processes have answered; this lets the last answers out.
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = web.Shutdown(limited)
	web.Close()
	return err
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// isLocal keeps out web pages, also by DNS rebinding, and tunnels.
func isLocal(r *http.Request) bool {
	for name := range r.Header {
		if name == "Origin" || name == "Forwarded" || name == "Via" || name == "X-Real-Ip" || strings.HasPrefix(name, "X-Forwarded-") {
			return false
		}
	}
	return isLoopback((&url.URL{Host: r.Host}).Hostname())
}

const (
	sessionHeader = "Mcp-Session-Id"
	// maxSessions bounds the processes, since hosts seldom end their sessions.
	maxSessions = 16
)

// endpoint gives each session of an older host a relay. Hosts of 2026-07-28 share one.
type endpoint struct {
	server    *Server
	stateless *relay

	mu       sync.Mutex
	sessions []*webSession // the last used last
	ended    bool
}

type webSession struct {
	id string
	*relay
}

func (s *webSession) end() {
	s.close()
	s.general.close()
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !isLocal(r) {
		http.Error(w, "mcpgen dev serves only programs on this machine: no web pages, proxies or tunnels", http.StatusForbidden)
		return
	}
	id := r.Header.Get(sessionHeader)
	session := e.find(id, r.Method == http.MethodDelete)
	switch {
	case id != "" && session == nil:
		http.Error(w, "the session has ended; start a new one with initialize", http.StatusNotFound)
	case r.Method == http.MethodPost:
		e.post(w, r, session)
	case r.Method == http.MethodGet && session != nil:
		stream(w, r, session.general)
	case r.Method == http.MethodDelete && session != nil:
		session.end()
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "without a session there is only POST", http.StatusMethodNotAllowed)
	}
}

func (e *endpoint) post(w http.ResponseWriter, r *http.Request, session *webSession) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxMessage+1))
	if err != nil {
		return
	}
	m, err := parseMessage(body)
	if err != nil {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = w.Write(refusal(nil, jsonrpc.CodeParseError, err.Error()).line())
		return
	}
	if m.Method == methodInitialize && session == nil {
		session = e.begin()
		w.Header().Set(sessionHeader, session.id)
	}
	out := newOutbox()
	switch {
	case !m.isRequest():
		if session != nil { // without one, an ID could be any host's
			session.fromHost(m)
		}
		w.WriteHeader(http.StatusAccepted)
		return
	case session != nil:
		session.request(m, out)
	default:
		abandon := e.stateless.request(m, out)
		defer abandon() // these hosts cancel by disconnecting
	}
	defer out.close()
	stream(w, r, out)
}

// stream sends messages as events, up to an answer.
func stream(w http.ResponseWriter, r *http.Request, out *outbox) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	for http.NewResponseController(w).Flush() == nil {
		m, ok := out.next(r.Context())
		if !ok {
			return
		}
		if _, err := fmt.Fprintf(w, "event: message\ndata: %s\n", m.line()); err != nil || m.Method == "" {
			return
		}
	}
}

func (e *endpoint) begin() *webSession {
	e.mu.Lock()
	defer e.mu.Unlock()
	s := &webSession{rand.Text(), e.server.newRelay(newOutbox())}
	if e.sessions = append(e.sessions, s); e.ended || len(e.sessions) > maxSessions {
		e.sessions[0].end()
		e.sessions = e.sessions[1:]
	}
	return s
}

// find returns a session, or nil, and forgets it or notes its use.
func (e *endpoint) find(id string, forget bool) *webSession {
	e.mu.Lock()
	defer e.mu.Unlock()
	i := slices.IndexFunc(e.sessions, func(s *webSession) bool { return s.id == id })
	if i < 0 {
		return nil
	}
	s := e.sessions[i]
	if e.sessions = slices.Delete(e.sessions, i, i+1); !forget {
		e.sessions = append(e.sessions, s)
	}
	return s
}

func (e *endpoint) endSessions() {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, s := range e.sessions {
		s.end()
	}
	e.sessions, e.ended = nil, true
}
