package dev

import (
	"bytes"
	"context"
	"io"
	"os/exec"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/internal/wire"
)

// exitTimeout is how long a process has to exit after its input ends. It is a
// little more than the runtime gives its calls.
const exitTimeout = 11 * time.Second

// maxLine bounds the memory for a line of a process's output. It is far above the
// transport's limit, so that the call gets an error for a reply that is too large.
const maxLine = 256 << 20

// process is one running build.
type process struct {
	link  transport.Link
	stdin io.Closer
	input writeQueue
	kill  context.CancelFunc
}

// start runs a build that has been acquired. Another goroutine calls received
// for each message, and then ended with the exit status.
func (s *Server) start(b *build, received func(*process, *wire.Message), ended func(*process, string)) (*process, error) {
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, b.program, s.Args...)
	output, sink := io.Pipe()
	cmd.Stdout, cmd.Stderr = sink, s.Target.Stderr
	cmd.WaitDelay = time.Second // a grandchild may hold the pipes open
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		b.users.Done()
		return nil, err
	}
	p := &process{link: transport.Lines(output, stdin), stdin: stdin, kill: kill}
	s.processes.Go(func() {
		_ = cmd.Wait() // ProcessState tells how it ended
		kill()
		b.users.Done()
		sink.Close()
	})
	s.processes.Go(func() {
		for line, err := p.readLine(); err == nil; line, err = p.readLine() {
			if m := parse(line); m.Err == nil {
				received(p, m)
			} else {
				s.logf("warning: the server printed to stdout, which hosts read as the protocol: %.200s", display.Line(string(line)))
			}
		}
		ended(p, cmd.ProcessState.String())
	})
	return p, nil
}

func (p *process) readLine() ([]byte, error) {
	next, err := p.link.Next()
	if err != nil {
		return nil, err
	}
	line, err := io.ReadAll(io.LimitReader(next, maxLine))
	if err == nil {
		_, err = io.Copy(io.Discard, next)
	}
	return wire.Trim(line), err
}

func (p *process) send(message []byte) {
	line := bytes.ReplaceAll(message, []byte("\n"), []byte(" ")) // the body of a POST may have many lines
	p.input.add(func() {
		_ = p.link.Write(context.Background(), line) // if the process has exited, its output ends too
	})
}

// stop ends the input. A server then answers the requests that it has, and exits.
func (p *process) stop() {
	p.input.add(func() { p.stdin.Close() })
	time.AfterFunc(exitTimeout, p.kill)
}
