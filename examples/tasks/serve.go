package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	_ "net/http/pprof" // adds to http.DefaultServeMux, which only --pprof serves
	"os"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/pgtasks"
)

// stdioCommand serves whoever started the process. They can read the database
// anyway, so they need no key and may pick their team. Their exports stay in
// this process, since no other knows who they are.
func stdioCommand(team, user string) (command, error) {
	local, err := newMember(cmp.Or(team, "local"), cmp.Or(user, "me"))
	return func(ctx context.Context, s *Store) error {
		s.local = local
		return runtime.NewServer(MCPService(s), runtime.WithMiddleware(explainPostgres)).Run(ctx, "")
	}, err
}

// webConfig says how to serve HTTP.
type webConfig struct {
	addr, pprofAddr string
	hosts           []string
	callsPerMinute  int
	callTimeout     time.Duration
	clientTimeout   time.Duration
}

func webFlags(flags *flag.FlagSet) *webConfig {
	c := new(webConfig)
	flags.StringVar(&c.addr, "http", "", "serve HTTP on this `address`, to callers with a key")
	flags.Func("host", "a `name` by which clients reach the server, as through a proxy; may be repeated", func(host string) error {
		c.hosts = append(c.hosts, host)
		return nil
	})
	flags.IntVar(&c.callsPerMinute, "rate", 6000, "the most `calls` that a person may make in a minute")
	flags.DurationVar(&c.callTimeout, "call-timeout", 10*time.Minute, "how long a call or an export may run")
	flags.DurationVar(&c.clientTimeout, "client-timeout", 30*time.Second, "how long a client may take to send or read a message")
	flags.StringVar(&c.pprofAddr, "pprof", "", "with --http, serve Go's profiles on this loopback `address`")
	return c
}

func (c *webConfig) serve(ctx context.Context, s *Store) error {
	if c.callsPerMinute <= 0 || c.callTimeout <= 0 || c.clientTimeout <= 0 {
		return errors.New("--rate, --call-timeout and --client-timeout must be positive")
	}
	logger := slog.New(slog.NewJSONHandler(os.Stderr, nil))
	if c.pprofAddr != "" {
		listener, err := listenOnLoopback(c.pprofAddr)
		if err != nil {
			return fmt.Errorf("--pprof: %w", err)
		}
		defer listener.Close()
		logger.Info("serving profiles", "url", "http://"+listener.Addr().String()+"/debug/pprof")
		go http.Serve(listener, nil) //nolint:errcheck // It returns when the listener is closed.
	}
	srv, err := c.server(ctx, s, logger)
	if err != nil {
		return err
	}
	return srv.Run(ctx, c.addr)
}

func (c *webConfig) server(ctx context.Context, s *Store, logger *slog.Logger) (*runtime.Server, error) {
	stateKey, err := s.stateKey(ctx)
	if err != nil {
		return nil, err
	}
	opts := []runtime.Option{
		runtime.WithBearerAuth(s.authenticate),
		runtime.WithAllowedHosts(c.hosts...),
		runtime.WithRateLimit(c.callsPerMinute, time.Minute),
		runtime.WithCallTimeout(c.callTimeout),
		runtime.WithHeaderTimeout(min(c.clientTimeout, 10*time.Second)),
		runtime.WithTransferTimeout(c.clientTimeout),
		runtime.WithoutSessions(), // Any replica can then answer, and clients survive a restart.
		runtime.WithStateKey(stateKey),
		runtime.WithMiddleware(explainPostgres),
		runtime.WithHealthCheck(s.reads.PingContext),
		runtime.WithLogger(logger),
		runtime.WithAudit(logger),
	}
	if s.taskPool != nil {
		tasks, err := pgtasks.Open(ctx, s.taskPool, pgtasks.Config{Logger: logger})
		if err != nil {
			return nil, err
		}
		opts = append(opts, runtime.WithTaskStore(tasks))
	}
	return runtime.NewServer(MCPService(s), opts...), nil
}

func listenOnLoopback(addr string) (net.Listener, error) {
	tcp, err := net.ResolveTCPAddr("tcp", addr)
	if err != nil {
		return nil, err
	}
	if !tcp.IP.IsLoopback() {
		return nil, fmt.Errorf("it asks for no key, so listen on localhost:%d", tcp.Port)
	}
	return net.ListenTCP("tcp", tcp)
}
