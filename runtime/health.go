package runtime

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

const healthTimeout = 2 * time.Second

// WithHealthCheck adds something that must work for the server to be healthy,
// such as a database's PingContext. It has two seconds.
func WithHealthCheck(check func(context.Context) error) Option {
	return func(c *config) { c.healthChecks = append(c.healthChecks, check) }
}

// HealthHandler answers anyone with 200, or with 503 if the server is shutting
// down, a check fails, or half of its slots are held by functions that ignore the
// end of their context. The reason goes only to the log. [Server.Run] serves it at /healthz.
func (s *Server) HealthHandler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if s.transport.Closing(r) {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
			return
		}
		if err := s.checkHealth(r.Context()); err != nil {
			reference := s.internalError(r.Context(), "a health check failed", "error", err.Error()).reference
			http.Error(w, fmt.Sprintf("unhealthy (reference %s)", reference), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}

func (s *Server) checkHealth(ctx context.Context) error {
	if count, worst := s.overdue.stuck(); 2*count >= s.config.Requests {
		return fmt.Errorf("%d of %d slots are held by stuck calls, most of them to %s", count, s.config.Requests, worst)
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	for _, check := range s.config.healthChecks {
		if err := check(ctx); err != nil {
			return err
		}
	}
	return nil
}
