// Loadtest puts examples/tasks under load and faults, as real processes on
// loopback, and fails if the server breaks a promise. It needs Linux.
//
//	go run ./internal/proof/loadtest [-short] [-clients N] [-duration D]
//
// docs/load.md has the method and the figures.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const mib = 1 << 20

type config struct {
	clients       int
	duration      time.Duration
	clientTimeout time.Duration // the server's --client-timeout
	stops         int           // how often to kill the server, and to terminate it
	largeTries    int           // how often a large call is sent while the server is busy
}

// A scenario gets a new server and database. It returns its measurements as text, or an error.
type scenario struct {
	name string
	run  func(context.Context, config, *server) (report string, err error)
}

var scenarios = []scenario{
	{"mix", mixedCalls},
	{"slow", slowClients},
	{"large", largeCalls},
	{"kill", killDuringWrites},
	{"term", terminateDuringWrites},
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "loadtest:", err)
		os.Exit(1)
	}
}

func run() error {
	short := flag.Bool("short", false, "take seconds: 16 clients for 2s, a client timeout of 1s, and one stop of each kind")
	clients := flag.Int("clients", 0, "how many clients call at once, from 2 to 1,000 (default 256)")
	duration := flag.Duration("duration", 0, "how long the mix of calls lasts, up to 1h (default 5m)")
	only := flag.String("only", "", "run one `scenario`: mix, slow, large, kill or term")
	flag.Parse()
	cfg := config{clients: 256, duration: 5 * time.Minute, clientTimeout: 30 * time.Second, stops: 5, largeTries: 100}
	if *short {
		cfg = config{clients: 16, duration: 2 * time.Second, clientTimeout: time.Second, stops: 1, largeTries: 1}
	}
	cfg.clients, cfg.duration = cmp.Or(*clients, cfg.clients), cmp.Or(*duration, cfg.duration)
	chosen := slices.DeleteFunc(scenarios, func(s scenario) bool { return *only != "" && s.name != *only })
	if cfg.clients < 2 || cfg.clients > 1000 || cfg.duration < time.Second || cfg.duration > time.Hour || len(chosen) == 0 || flag.NArg() > 0 {
		return errors.New("a flag is out of range, or a word is not a flag; see -help")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, err := os.MkdirTemp("", "loadtest")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	program, err := build(ctx, dir)
	if err != nil {
		return err
	}
	var failed []string
	for _, s := range chosen {
		began := time.Now()
		report, err := s.runWith(ctx, cfg, &server{program: program, db: filepath.Join(dir, s.name+".db")})
		verdict := "ok"
		if err != nil {
			verdict, report, failed = "FAIL", err.Error(), append(failed, s.name)
		}
		fmt.Printf("%s %s (%.1fs)\n    %s\n", verdict, s.name, time.Since(began).Seconds(), strings.ReplaceAll(report, "\n", "\n    "))
	}
	if failed != nil {
		return fmt.Errorf("failed: %s", strings.Join(failed, ", "))
	}
	return nil
}

func (s scenario) runWith(ctx context.Context, cfg config, srv *server) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, cfg.duration+3*time.Minute)
	defer cancel()
	srv.clientTimeout = 30 * time.Second
	if s.name == "slow" { // Elsewhere, a short timeout would cut off normal clients on a busy machine.
		srv.clientTimeout = cfg.clientTimeout
	}
	if err := srv.start(ctx); err != nil {
		return "", err
	}
	defer srv.kill()
	report, err := s.run(ctx, cfg, srv)
	return report, errors.Join(err, srv.loggedError())
}

// inParallel runs work n times at once. The first error cancels the context of the others.
func inParallel(ctx context.Context, n int, work func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range n {
		group.Go(func() error { return work(ctx, i) })
	}
	return group.Wait()
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
