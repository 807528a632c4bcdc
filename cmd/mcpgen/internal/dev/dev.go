// Package dev serves a package while it is being edited.
//
// Hosts talk to a relay, which passes their messages to a process of the latest
// good build over stdio. It works on JSON-RPC messages, so that a host gets the
// server's own bytes in any revision of the protocol.
package dev

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/target"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Server builds a package on each save, and serves its latest good build.
type Server struct {
	Target *target.Target // a package; its Stderr also gets the news of each build
	Args   []string       // for the program
	// Report shows why a build failed.
	Report func(error)

	dir       string // holds the builds
	processes sync.WaitGroup

	mu     sync.Mutex
	latest *build // nil until one has worked
	relays map[*relay]bool
}

// build is a program on disk, which stays until its last user is done.
type build struct {
	program string
	sum     [sha256.Size]byte
	users   sync.WaitGroup // its processes, and the Server while it is the latest
}

// run builds, and goes on doing so until serve returns. It outlives every process that it starts.
func (s *Server) run(ctx context.Context, serve func() error) (err error) {
	if _, err := s.Target.Main(ctx); err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "mcpgen-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.dir)
	s.relays = map[*relay]bool{}

	w := &watcher{target: s.Target}
	w.restart(ctx)
	s.reload(ctx)
	watching, stop := context.WithCancel(ctx)
	var watch sync.WaitGroup
	watch.Go(func() {
		for w.wait(watching) {
			w.restart(watching)
			s.reload(watching)
		}
	})

	err = serve()
	stop()
	watch.Wait()
	for _, r := range s.openRelays() {
		r.close()
	}
	s.processes.Wait()
	return err
}

func (s *Server) reload(ctx context.Context) {
	began, previous := time.Now(), s.latest // only this goroutine sets it
	next, err := s.build(ctx, previous)
	switch {
	case ctx.Err() != nil:
		return
	case err != nil:
		s.Report(err)
		if previous == nil {
			s.say("nothing to serve yet; requests wait for a save that works")
		} else {
			s.say("still serving the last good build")
		}
		return
	case next == previous:
		s.say("the program is unchanged")
		return
	}
	s.mu.Lock()
	s.latest = next
	s.mu.Unlock()
	for _, r := range s.openRelays() {
		r.swap()
	}
	if previous == nil {
		s.say("serving, and watching for saves")
		return
	}
	previous.users.Done()
	s.say("reloaded in %.1f s", time.Since(began).Seconds())
}

// build returns a program that has been seen to answer: previous, if the source still gives the same one.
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
	var said lockedBuffer
	trial := target.Target{Process: func() *exec.Cmd { return exec.Command(next.program, s.Args...) }, Stderr: &said, Patience: 20 * time.Second}
	if err := trial.Use(ctx, func(*client.Client) error { return nil }); err != nil {
		_, _ = io.Copy(s.Target.Stderr, &said.buffer)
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

func (s *Server) openRelays() (relays []*relay) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for r := range s.relays {
		relays = append(relays, r)
	}
	return relays
}

func (s *Server) say(format string, args ...any) {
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
