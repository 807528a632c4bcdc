package runtime

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"time"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
	"github.com/mcpgen/mcpgen/runtime/internal/seal"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
)

// Option changes a default of [NewServer] or [Service.AddTo]. One that takes a
// limit panics unless the limit is positive.
type Option func(*config)

type config struct {
	transport.Config
	deployment
	version      string
	values       []contextValue
	middleware   []Middleware
	strict       bool
	ignoredKeys  []string
	localCaller  bool
	sessions     *bool // nil: if older clients need them
	routes       []route
	stateKey     seal.Key
	pageSize     int
	resultBudget int
	tasks        tasks.Config

	callTimeout, answerTimeout time.Duration

	verifier Verifier
	metadata *ResourceMetadata
	filters  []Filter
	rate     rate.Limit

	observers      []Observer
	audit          *slog.Logger
	auditArguments bool
	healthChecks   []func(context.Context) error
}

type contextValue struct{ key, value any }

type route struct {
	pattern string
	handler func(*Server) http.Handler
}

func newConfig(opts []Option) config {
	c := config{
		Config:        transport.DefaultConfig(),
		version:       buildVersion(),
		stateKey:      seal.Key(rand.Text()),
		pageSize:      1000,
		resultBudget:  24_000,
		callTimeout:   10 * time.Minute,
		answerTimeout: 30 * time.Minute,
	}
	for _, opt := range opts {
		opt(&c)
	}
	if c.audit != nil { // innermost, so that its records have any trace
		c.observers = append(c.observers, auditor(c.audit, c.auditArguments))
	}
	return c
}

// WithOptions makes one option of several.
func WithOptions(opts ...Option) Option {
	return func(c *config) {
		for _, opt := range opts {
			opt(c)
		}
	}
}

// packagedVersion is set by mcpgen package, through the linker.
var packagedVersion string

func buildVersion() string {
	if packagedVersion != "" {
		return packagedVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// WithVersion sets the version that clients are told. The default is the one given to
// mcpgen package, or else the main module's, as the go command stamped it.
func WithVersion(version string) Option { return func(c *config) { c.version = version } }

// WithLogger sets where errors that clients must not see are written. The
// default is [slog.Default].
func WithLogger(logger *slog.Logger) Option { return func(c *config) { c.Logger = logger } }

// WithMiddleware adds middleware. The first is outermost.
func WithMiddleware(middleware ...Middleware) Option {
	return func(c *config) { c.middleware = append(c.middleware, middleware...) }
}

// WithContextValue adds a value to the context of every call and task, as [context.WithValue] does.
// Unlike one that middleware adds, it is also there for the functions that word a question.
func WithContextValue(key, value any) Option {
	return func(c *config) { c.values = append(c.values, contextValue{key, value}) }
}

// WithStrictArguments refuses arguments that would otherwise be repaired, such
// as a number in quotes.
func WithStrictArguments() Option { return func(c *config) { c.strict = true } }

// WithIgnoredArguments names more keys that a host adds to every call. Like the
// known ones, they are dropped unless the tool declares them.
func WithIgnoredArguments(keys ...string) Option {
	return func(c *config) { c.ignoredKeys = append(c.ignoredKeys, keys...) }
}

// WithLocalCaller treats every caller without a token as the local user, as
// [Server.Run] does on stdio. It lets nobody in who would otherwise be refused.
func WithLocalCaller() Option { return func(c *config) { c.localCaller = true } }

// WithAnonymousAccess serves HTTP requests from other machines, and through
// proxies, without authentication: anyone who can connect can call anything
// that needs no scope.
func WithAnonymousAccess() Option { return func(c *config) { c.Anonymous = true } }

// WithAllowedHosts names the hosts, besides localhost, by which the server is
// reached, as in "mcp.example.com". An entry with a port allows only that port.
func WithAllowedHosts(hosts ...string) Option {
	return func(c *config) { c.AllowedHosts = append(c.AllowedHosts, hosts...) }
}

// WithSessions keeps a session for each HTTP client older than 2026-07-28, so
// that it hears of changed lists. By default there are sessions only if the
// server has questions, resources, or a function that takes the SDK's request.
func WithSessions() Option { return func(c *config) { c.sessions = new(true) } }

// WithoutSessions keeps none, so that any replica can serve any request. Older
// HTTP clients then cannot be asked questions or subscribe to resources.
func WithoutSessions() Option { return func(c *config) { c.sessions = new(false) } }

// WithRoute makes [Server.Run] serve another transport beside /mcp:
//
//	runtime.WithRoute("/ws", websocket.Handler)
func WithRoute(pattern string, handler func(*Server) http.Handler) Option {
	return func(c *config) { c.routes = append(c.routes, route{pattern, handler}) }
}

// WithStateKey sets the secret, of at least 32 bytes, that signs a call's state
// while the user answers a question. Replicas must share it. The default is
// random, so an answer is good only for the process that asked.
func WithStateKey(key []byte) Option {
	if len(key) < 32 {
		panic(fmt.Sprintf("runtime: WithStateKey needs at least 32 bytes; got %d", len(key)))
	}
	key = slices.Clone(key)
	return func(c *config) { c.stateKey = key }
}

// WithPageSize sets how many entries a list has on a page. The default is 1,000.
func WithPageSize(entries int) Option {
	return limit("WithPageSize", entries, func(c *config) *int { return &c.pageSize })
}

// WithMaxMessageSize limits a message in either direction. The default is 16 MiB.
func WithMaxMessageSize(bytes int) Option {
	return limit("WithMaxMessageSize", bytes, func(c *config) *int { return &c.MessageSize })
}

// WithMaxDecodedSize limits the memory of a decoded message. The default is 64 MiB.
func WithMaxDecodedSize(bytes int) Option {
	return limit("WithMaxDecodedSize", bytes, func(c *config) *int { return &c.DecodedSize })
}

// WithMaxInFlightSize limits the memory for messages that are being read, decoded
// arguments, unread replies and open streams. Each byte counts twice, since the
// garbage collector needs as much again. The default is 256 MiB.
func WithMaxInFlightSize(bytes int) Option {
	return limit("WithMaxInFlightSize", bytes, func(c *config) *int { return &c.InFlightSize })
}

// WithMaxDepth limits the nesting of arguments and results. The default is 100
// levels. The SDK refuses a message of more than 1,000 in any case.
func WithMaxDepth(levels int) Option {
	return limit("WithMaxDepth", levels, func(c *config) *int { return &c.Depth })
}

// WithMaxRequests limits the requests that are read and not yet answered. The
// default is 1,024.
func WithMaxRequests(requests int) Option {
	return limit("WithMaxRequests", requests, func(c *config) *int { return &c.Requests })
}

// WithMaxSessions limits HTTP sessions and, separately, open streams. The
// default is 4,096. A caller's streams past its first four also need memory
// under [WithMaxInFlightSize].
func WithMaxSessions(sessions int) Option {
	return limit("WithMaxSessions", sessions, func(c *config) *int { return &c.Sessions })
}

// WithCallTimeout limits a call that has no //mcp:timeout. The default is 10 minutes.
func WithCallTimeout(d time.Duration) Option {
	return limit("WithCallTimeout", d, func(c *config) *time.Duration { return &c.callTimeout })
}

// WithAnswerTimeout limits how long the user has to answer a question, which
// does not count against the call. The default is 30 minutes.
func WithAnswerTimeout(d time.Duration) Option {
	return limit("WithAnswerTimeout", d, func(c *config) *time.Duration { return &c.answerTimeout })
}

// WithDrainTimeout limits how long shutdown waits for calls. The default is 10 seconds.
func WithDrainTimeout(d time.Duration) Option {
	return limit("WithDrainTimeout", d, func(c *config) *time.Duration { return &c.DrainTimeout })
}

// WithSessionTimeout sets when an unused session ends. The default is 30 minutes.
func WithSessionTimeout(d time.Duration) Option {
	return limit("WithSessionTimeout", d, func(c *config) *time.Duration { return &c.SessionTimeout })
}

// WithHeaderTimeout limits how long [Server.Run] waits for a request's headers.
// The default is 10 seconds.
func WithHeaderTimeout(d time.Duration) Option {
	return limit("WithHeaderTimeout", d, func(c *config) *time.Duration { return &c.HeaderTimeout })
}

// WithTransferTimeout limits the reading or writing of one message over HTTP.
// The default is 30 seconds.
func WithTransferTimeout(d time.Duration) Option {
	return limit("WithTransferTimeout", d, func(c *config) *time.Duration { return &c.TransferTimeout })
}

// WithIdleTimeout sets when [Server.Run] closes an unused HTTP connection. The
// default is 2 minutes.
func WithIdleTimeout(d time.Duration) Option {
	return limit("WithIdleTimeout", d, func(c *config) *time.Duration { return &c.IdleTimeout })
}

func limit[T int | time.Duration](option string, value T, field func(*config) *T) Option {
	if value <= 0 {
		panic(fmt.Sprintf("runtime: %s needs a positive value; got %v", option, value))
	}
	return func(c *config) { *field(c) = value }
}
