package fairness

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	goruntime "runtime"
	"runtime/metrics"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver that pgtest uses

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/pgtasks"
	"github.com/mcpgen/mcpgen/runtime/sse"
	"github.com/mcpgen/mcpgen/runtime/websocket"
)

// This file is the server, which is the test binary run as "serve ADDRESS DATABASE".

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "serve" {
		if err := serve(os.Args[2], os.Args[3]); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(m.Run())
}

// serve leaves every limit at its default. Any token is good, and names its caller.
func serve(addr, database string) error {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	opts := []runtime.Option{
		runtime.WithBearerAuth(func(_ context.Context, token string) (runtime.Caller, error) { return runtime.Caller{ID: token}, nil }),
		runtime.WithRoute("/ws", websocket.Handler),
		runtime.WithRoute("/sse", sse.Handler),
	}
	if database != "" {
		pool, err := pgxpool.New(ctx, database+"&pool_max_conns=4")
		if err != nil {
			return err
		}
		defer pool.Close()
		store, err := pgtasks.Open(ctx, pool, pgtasks.Config{})
		if err != nil {
			return err
		}
		opts = append(opts, runtime.WithTaskStore(store))
	}
	service := &Service{Due: make(chan struct{}), Over: make(chan struct{})}
	service.Archive = sync.OnceValue(func() string { return strings.Repeat("x", 7*mB) })
	srv := runtime.NewServer(MCPService(service), opts...)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	go http.Serve(listener, controls(srv, service)) //nolint:errcheck // it serves until the process ends
	slog.Info("serving controls", "controls", "http://"+listener.Addr().String())
	if addr != "" {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin) // it ends if the test dies
			stop()
		}()
	}
	return srv.Run(ctx, addr)
}

// usage is what the server holds at one moment.
type usage struct {
	transport.Usage
	Goroutines int
	Heap       int // in use at the last collection
	Stacks     int
	Allocated  int // since the process began
}

var garbage []byte

// churn makes garbage until the collector has run twice. The heap of a server that
// goes on serving grows that far, which a short test might not see.
func churn() {
	cycles := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(cycles)
	for first := cycles[0].Value.Uint64(); cycles[0].Value.Uint64() < first+2; metrics.Read(cycles) {
		garbage = bytes.Repeat([]byte{1}, 16<<10)
	}
}

// controls serves the test on a port of its own, outside the server's limits.
func controls(srv *runtime.Server, service *Service) http.Handler {
	mux := http.NewServeMux()
	for path, act := range map[string]func(){
		"/usage":   func() {},
		"/due":     sync.OnceFunc(func() { close(service.Due) }),
		"/over":    sync.OnceFunc(func() { close(service.Over) }),
		"/collect": goruntime.GC,
		"/churn":   churn,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			act()
			samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
			metrics.Read(samples)
			_ = json.NewEncoder(w).Encode(usage{
				Usage: srv.Handler().(*transport.Server).Usage(), Goroutines: goruntime.NumGoroutine(),
				Heap: int(samples[0].Value.Uint64()), Allocated: int(samples[1].Value.Uint64()), Stacks: int(samples[2].Value.Uint64()),
			})
		})
	}
	mux.HandleFunc("/profile/{name}", func(w http.ResponseWriter, r *http.Request) {
		_ = pprof.Lookup(r.PathValue("name")).WriteTo(w, 1)
	})
	return mux
}
