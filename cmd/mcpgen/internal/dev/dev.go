// Package dev serves a package while it is being edited.
//
// Hosts connect through package transport, as they do to a server. A relay passes
// their messages over stdio to a process of the latest good build. It changes little
// but ids, so a host gets the server's own results in any revision of the protocol.
package dev

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Server builds a package on each save, and serves its latest good build.
type Server struct {
	Target *target.Target // a package; its Stderr also gets a line about each build
	Args   []string       // for the program
	// Report shows why a build failed.
	Report func(error)

	dir       string // holds the builds
	processes sync.WaitGroup
	shared    map[string]*relay // for the hosts without a session, by revision

	mu     sync.Mutex
	latest *build   // nil until one has worked
	relays []*relay // of streams and sessions, the most recently used last
}

// build is a program on disk, which stays until its last user is done.
type build struct {
	program string
	sum     [sha256.Size]byte
	users   sync.WaitGroup // its processes, and the Server while it is the latest
}

// run builds the package now and on each save, until serve returns. It then waits
// for every process that it started. The channel is closed when the first build
// has succeeded or failed.
func (s *Server) run(ctx context.Context, serve func(firstBuildDone <-chan struct{}) error) (err error) {
	if _, err := s.Target.Main(ctx); err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "mcpgen-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	s.shared = newSharedRelays(s)

	firstBuildDone := make(chan struct{})
	watching, stop := context.WithCancel(ctx)
	var watch sync.WaitGroup
	watch.Go(func() {
		w := &watcher{target: s.Target}
		w.restart(watching)
		s.reload(watching)
		close(firstBuildDone)
		for w.wait(watching) {
			w.restart(watching)
			s.reload(watching)
		}
	})

	err = serve(firstBuildDone)
	stop()
	watch.Wait()
	for _, r := range s.allRelays() {
		r.close()
	}
	s.processes.Wait()
	return err
}

// reload builds the package, and if that gives a new program that works, serves it.
func (s *Server) reload(ctx context.Context) {
	began, previous := time.Now(), s.latest // only this goroutine sets it
	next, err := s.build(ctx, previous)
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		s.Report(err)
		if previous == nil {
			s.logf("nothing to serve yet; requests wait for a save that works")
		} else {
			s.logf("still serving the last good build")
		}
		return
	case next == previous:
		s.logf("the program is unchanged")
		return
	}
	s.mu.Lock()
	s.latest = next
	s.mu.Unlock()
	for _, r := range s.allRelays() {
		r.useLatestBuild()
	}
	if previous == nil {
		s.logf("serving, and watching for saves")
		return
	}
	previous.users.Done()
	s.logf("reloaded in %.1f s", time.Since(began).Seconds())
}

// build builds the package and checks that the program answers. It returns previous
// if the program is the same as before.
func (s *Server) build(ctx context.Context, previous *build) (b *build, err error) {
	dir, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return nil, err
	}
	next := new(build)
	next.users.Add(1)
	go func() {
		next.users.Wait()
		os.RemoveAll(dir)
	}()
	defer func() {
		if b != next {
			next.users.Done()
		}
	}()
	if next.program, err = s.Target.Build(ctx, dir); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(next.program)
	if err != nil {
		return nil, err
	}
	if next.sum = sha256.Sum256(data); previous != nil && next.sum == previous.sum {
		return previous, nil
	}
	var stderr lockedBuffer
	trial := target.Target{Process: func() *exec.Cmd { return exec.Command(next.program, s.Args...) }, Stderr: &stderr, Timeout: 20 * time.Second}
	if err := trial.Use(ctx, func(*client.Client) error { return nil }); err != nil {
		_, _ = io.Copy(s.Target.Stderr, &stderr.buffer)
		return nil, fmt.Errorf("the server does not start: %w", err)
	}
	return next, nil
}

// acquire returns the latest build, or nil. The caller becomes one of its users.
func (s *Server) acquire() *build {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.latest != nil {
		s.latest.users.Add(1)
	}
	return s.latest
}

func (s *Server) allRelays() []*relay {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.AppendSeq(slices.Clone(s.relays), maps.Values(s.shared))
}

func (s *Server) addRelay(r *relay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relays = slices.Insert(s.relays, 0, r)
}

func (s *Server) removeRelay(r *relay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.relays = slices.DeleteFunc(s.relays, func(other *relay) bool { return other == r })
}

// maxActiveSessions is how many sessions keep their processes. Hosts seldom end a session.
const maxActiveSessions = 16

// noteUse makes r the most recently used relay, and stops the processes of the
// one that this pushes out of the active ones.
func (s *Server) noteUse(r *relay) {
	var inactive *relay
	s.mu.Lock()
	if i := slices.Index(s.relays, r); i >= 0 {
		s.relays = append(slices.Delete(s.relays, i, i+1), r)
		if firstActive := len(s.relays) - maxActiveSessions; i < firstActive {
			inactive = s.relays[firstActive-1]
		}
	}
	s.mu.Unlock()
	if inactive != nil {
		inactive.stopProcesses()
	}
}

func (s *Server) logf(format string, args ...any) {
	fmt.Fprintf(s.Target.Stderr, "mcpgen: "+format+"\n", args...)
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}
