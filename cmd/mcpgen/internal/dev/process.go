package dev

import (
	"context"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
)

// grace is how long a process has to exit after its input ends: a little more
// than the runtime gives its calls.
const grace = 11 * time.Second

// process is one running build.
type process struct {
	input *outbox
	kill  context.CancelFunc
}

// start runs a build that has been acquired. Another goroutine calls received
// for each message, and at last ended.
func (s *Server) start(b *build, received func(*process, message), ended func(*process, string)) *process {
	ctx, kill := context.WithCancel(context.Background())
	p := &process{input: newOutbox(), kill: kill}
	cmd := exec.CommandContext(ctx, b.program, s.Args...)
	output, sink := io.Pipe()
	cmd.Stdout, cmd.Stderr = sink, s.Target.Stderr
	cmd.WaitDelay = time.Second // a grandchild may hold the pipes open
	var how string
	s.processes.Go(func() {
		defer sink.Close()
		defer b.users.Done()
		defer p.input.close()
		defer kill()
		stdin, err := cmd.StdinPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			how = err.Error()
			return
		}
		go func() {
			p.input.writeTo(stdin)
			stdin.Close()
		}()
		_ = cmd.Wait() // ProcessState tells how it ended
		how = cmd.ProcessState.String()
	})
	s.processes.Go(func() {
		eachLine(output, func(line []byte) {
			if m, err := parseMessage(line); err == nil {
				received(p, m)
			} else {
				s.say("warning: the server printed to stdout, which hosts read as the protocol: %.200s", display.Line(strings.TrimSpace(string(line))))
			}
		})
		ended(p, how)
	})
	return p
}

// stop ends the input, on which a server answers what it has and exits.
func (p *process) stop() {
	p.input.close()
	time.AfterFunc(grace, p.kill)
}
