package transport

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/mcpgen/mcpgen/internal/deadline"
)

const (
	// flushTimeout is the time that replies get to leave once draining is over.
	flushTimeout = 500 * time.Millisecond
	// maxHeaderSize is small because headers are read before their sender is known.
	maxHeaderSize = 64 << 10
	// minConnections is how many may stay open between requests, however few requests are allowed.
	minConnections = 1024
)

// ListenAndServe serves handler, which leads to s, until ctx ends, and
// then drains.
func (s *Server) ListenAndServe(ctx context.Context, addr, path string, handler http.Handler) error {
	tcp, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return fmt.Errorf("%w; give a host and a port, such as localhost:8080", err)
	}
	if !s.Anonymous && s.Verify == nil && !tcp.IP.IsLoopback() {
		return fmt.Errorf("%q can be reached from other machines and this server has no authentication: listen on localhost:%d%s", addr, tcp.Port, s.advice("or "+remedies))
	}
	in, err := listen(tcp)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           in.closeWhenCrowded(handler, max(s.Requests, minConnections)),
		MaxHeaderBytes:    maxHeaderSize,
		BaseContext:       func(net.Listener) context.Context { return context.WithoutCancel(ctx) },
		ConnState:         in.track,
		ReadHeaderTimeout: s.HeaderTimeout,
		ReadTimeout:       s.TransferTimeout,
		IdleTimeout:       s.IdleTimeout,
		ErrorLog:          slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	g := s.groupOf(server)
	s.Logger.Info("serving MCP", "url", "http://"+in.listener.Addr().String()+path)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(deadline.Listener{TCPListener: in.listener}) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
		in.stop(min(s.DrainTimeout/10, time.Second))
	}

	// Shutdown starts the group's drain, which also covers what the HTTP server
	// no longer sees: hijacked connections, and functions that timed out.
	draining, cancel := context.WithTimeout(context.Background(), s.DrainTimeout)
	defer cancel()
	go func() {
		<-g.alive.Done()
		time.AfterFunc(flushTimeout, cancel) // a connection that never sent a request would hold Shutdown up
	}()
	_ = server.Shutdown(draining) // past the deadline, Close ends the rest
	select {
	case <-g.alive.Done():
	case <-draining.Done():
	}
	return err
}
