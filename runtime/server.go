package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/internal/tasks"
)

// Server serves services to MCP clients. Its methods may be called concurrently.
type Server struct {
	core
	transport  *transport.Server
	sdkHandler mcp.MethodHandler // what the SDK does with a request by itself
	joinOnce   sync.Once         // adds joinTransport
	validMeta  metaChecker
	tasks      *tasks.Engine
	runs       atomic.Int32 // calls of Run that have not begun to drain
	sdkTaken   atomic.Bool
	info       json.RawMessage // the server's name and version

	changing sync.Mutex // held by Add, Remove and SDK
}

// NewServer returns a server that has service and bears its name.
func NewServer(service *Service, opts ...Option) *Server {
	s := &Server{core: core{config: newConfig(opts), suggests: true}}
	info := &mcp.Implementation{Name: cmp.Or(s.config.name, service.name), Version: s.config.version}
	s.info, _ = json.Marshal(info) // two strings
	s.envelope = envelopeSize + len(s.info)
	s.sdk = mcp.NewServer(info, &mcp.ServerOptions{
		PageSize:           math.MaxInt32 - 1, // the lists are paged here, after any filter
		SubscribeHandler:   countSubscription,
		UnsubscribeHandler: forgetSubscription,
	})
	s.sdk.AddReceivingMiddleware(s.adaptSDK)
	s.sdk.AddSendingMiddleware(abandonQuestions)
	if s.config.verifier != nil {
		s.config.Verify = s.verify
	}
	s.config.Resources = s.config.resources()
	s.transport = transport.NewServer(handler{s}, s.config.Config)
	s.setUpTasks()
	s.registry.Store(new(registry))
	s.Add(service)
	return s
}

// Add adds a service, and tells clients that the lists have changed. It panics
// if one of the service's names is taken.
func (s *Server) Add(service *Service) {
	service = s.config.deploy(service)
	s.changing.Lock()
	defer s.changing.Unlock()
	old := s.registry.Load()
	for _, e := range service.entries {
		for _, name := range e.names() {
			if other := old.entries[entryKey{e.Kind, name}]; other != nil {
				panic(fmt.Sprintf("runtime: %s %q is in both %s and %s", e.Kind, name, other.service.pkg, service.pkg))
			}
		}
		for _, other := range old.templates {
			if e.resource != nil && e.resource.template != nil && e.resource.template.Shape() == other.resource.template.Shape() {
				panic(fmt.Sprintf("runtime: %s in %s matches the same URIs as %s in %s", e.Name, service.pkg, other.Name, other.service.pkg))
			}
		}
	}
	s.registry.Store(old.with(append(slices.Clone(old.services), service)))
	s.installExtensions()
	if s.sdkTaken.Load() {
		s.addStandIns(service)
	}
	s.announceChange(service)
	if !old.hasTasks && s.registry.Load().hasTasks {
		s.tasks.Start()
	}
}

// Remove removes a service that was added. Calls to it that have begun finish.
func (s *Server) Remove(service *Service) {
	s.changing.Lock()
	defer s.changing.Unlock()
	old := s.registry.Load()
	i := slices.IndexFunc(old.services, func(added *Service) bool { return added.source == service })
	if i < 0 {
		return
	}
	service = old.services[i]
	s.registry.Store(old.with(slices.Delete(slices.Clone(old.services), i, i+1)))
	s.sdk.RemoveTools(service.toolNames()...)
	s.announceChange(service)
}

// Run serves standard input and output if addr is "", and otherwise HTTP at
// /mcp on addr. When the input or ctx ends, or on SIGINT or SIGTERM, it answers
// the calls that it has accepted and returns nil.
//
// On stdio, whatever else the process prints goes to standard error from then
// on. An address that other machines can reach needs [WithBearerAuth] or
// [WithAnonymousAccess].
func (s *Server) Run(ctx context.Context, addr string) error {
	if err := s.checkGroups(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends the process
	tasksDrained, stopTasks := s.runTasks(ctx)
	defer s.overdue.report()
	defer stopTasks()
	if addr == "" {
		if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
			s.config.Logger.Info("serving MCP on standard input, which is meant for a host to write to")
		}
		if s.registry.Load().hasTasks {
			ctx = tasksDrained // Ctrl-C signals the client too, whose tasks/cancel must get through
		}
		return s.serve(ctx, &mcp.StdioTransport{}, true)
	}
	const path = "/mcp"
	mux := http.NewServeMux()
	mux.Handle(path, s.transport)
	mux.Handle(path+"/{$}", s.transport)
	mux.Handle("GET /healthz", s.HealthHandler())
	if s.config.metadata != nil {
		mux.Handle("/.well-known/", s.MetadataHandler())
	}
	for _, r := range s.config.routes {
		mux.Handle(r.pattern, r.handler(s))
	}
	return s.transport.ListenAndServe(ctx, addr, path, mux)
}

// Handler returns the handler of Streamable HTTP, for a mux of your own. It
// serves other machines only with [WithBearerAuth], behind the SDK's
// auth.RequireBearerToken, or with [WithAnonymousAccess]. Calls drain and streams
// end on [http.Server.Shutdown].
func (s *Server) Handler() http.Handler {
	if err := s.checkGroups(); err != nil {
		panic(err)
	}
	return s.transport
}

// ServeTransport serves the one client of t until it leaves or ctx ends, and
// then drains as [Server.Run] does.
func (s *Server) ServeTransport(ctx context.Context, t mcp.Transport) error {
	return s.serve(ctx, t, false)
}

func (s *Server) serve(ctx context.Context, t mcp.Transport, local bool) error {
	link, err := transport.Connect(ctx, t)
	if err != nil {
		return err
	}
	if err := s.checkGroups(); err != nil {
		_ = link.Close() // or the client would wait for ever
		return err
	}
	return s.transport.ServeLink(ctx, link, local)
}

// SDK returns the SDK's server beneath, for what this package does not wrap.
// Filters and the server's rate apply to the entries that you add to it. Its
// RemoveTools also removes generated tools; hide other entries with [WithFilter].
// Serve it through s, since its own Run and Connect go past the limits.
// Add middleware before you serve, or its context will not end when a client hangs up.
//
// From then on every request goes through the SDK and its middleware, which
// makes calls cost more.
func (s *Server) SDK() *mcp.Server {
	s.changing.Lock()
	defer s.changing.Unlock()
	if !s.sdkTaken.Load() {
		for _, service := range s.registry.Load().services {
			s.addStandIns(service)
		}
		s.sdkTaken.Store(true)
	}
	return s.sdk
}
