package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

func build(ctx context.Context, dir string) (program string, err error) {
	program = filepath.Join(dir, "tasks")
	out, err := exec.CommandContext(ctx, "go", "build", "-o", program, "github.com/mcpgen/mcpgen/examples/tasks").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("building the server: %w\n%s", err, out)
	}
	return program, nil
}

// server is a database and the process that serves it now.
type server struct {
	program, db   string
	clientTimeout time.Duration

	cmd            *exec.Cmd
	url, pprofURL  string
	exited         chan struct{}
	firstErrorLine atomic.Pointer[string] // the first line of the log that reports a fault
}

// start returns once a new process is listening.
func (s *server) start(ctx context.Context) error {
	// The rate limit is too high to reach, so that a fast machine does not measure the limiter.
	s.cmd = exec.CommandContext(ctx, s.program, "--db", s.db, "--http", "127.0.0.1:0", "--pprof", "127.0.0.1:0",
		"--rate", "10000000", "--client-timeout", s.clientTimeout.String())
	log, err := s.cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := s.cmd.Start(); err != nil {
		return err
	}
	listening := make(chan struct{})
	s.exited = make(chan struct{})
	go func() {
		defer close(s.exited)
		s.readLog(log, listening)
		_ = s.cmd.Wait() // ProcessState records how it ended.
	}()
	select {
	case <-listening:
		return nil
	case <-s.exited:
		return errors.Join(fmt.Errorf("the server did not start: %v", s.cmd.ProcessState), s.loggedError())
	}
}

func (s *server) readLog(log io.Reader, listening chan<- struct{}) {
	lines := bufio.NewReader(log)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		var record struct{ Level, Msg, URL string }
		switch err := json.Unmarshal(line, &record); {
		case err != nil || record.Level == "ERROR":
			s.firstErrorLine.CompareAndSwap(nil, new(string(line)))
		case record.Msg == "serving profiles":
			s.pprofURL = record.URL
		case record.Msg == "serving MCP":
			s.url = record.URL
			close(listening)
		}
	}
}

// loggedError returns the first error or panic that the server logged.
func (s *server) loggedError() error {
	if line := s.firstErrorLine.Load(); line != nil {
		return fmt.Errorf("the server logged: %.2000s", *line)
	}
	return nil
}

func (s *server) addr() string {
	return strings.TrimSuffix(strings.TrimPrefix(s.url, "http://"), "/mcp")
}

// kill sends SIGKILL and waits for the process to exit.
func (s *server) kill() {
	if s.cmd.Process != nil {
		_ = s.cmd.Process.Kill() // It may have exited already.
		<-s.exited
	}
}

// newClients makes n people in up to eight teams, each with a key. Every other
// person of a team speaks the older revision.
func (s *server) newClients(ctx context.Context, n int) ([]*client, error) {
	const teams = 8
	clients := make([]*client, n)
	for i := range clients {
		c := newClient(s, fmt.Sprint("team-", i%teams), fmt.Sprint("person-", i), []string{newRevision, oldRevision}[i/teams%2])
		key, err := exec.CommandContext(ctx, s.program, "--db", s.db, "key",
			"--team", c.team, "--user", c.person, "--scopes", "tasks:read,tasks:write").CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("making a key: %w: %s", err, key)
		}
		c.key, clients[i] = strings.TrimSpace(string(key)), c
	}
	return clients, nil
}
