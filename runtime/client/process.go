package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// exitTimeout is how long Close waits for a child to exit before it tries a harsher way.
const exitTimeout = 5 * time.Second

// Start runs cmd and connects to it over stdio. It sets the command's Stdin
// and Stdout; Stderr is the caller's to set. The context bounds connecting, not
// the life of the child.
//
// Some older servers exit when they are sent server/discover. So if the child
// exits before it has connected, Start runs the command once more and begins
// with initialize, unless [WithRevision] has chosen the revision.
func Start(ctx context.Context, cmd *exec.Cmd, opts ...Option) (*Client, error) {
	c, unstarted := newClient(opts), *cmd
	conn, err := c.startChild(ctx, cmd)
	if errors.Is(err, errExited) && c.revision == "" {
		// The caller, and cmd.Cancel, know the command by this pointer.
		*cmd, c.revision = unstarted, lastSessionRevision
		firstErr := err
		if conn, err = c.startChild(ctx, cmd); cmd.Process == nil {
			err = firstErr // The command cannot run twice, as when it has a StderrPipe.
		}
	}
	if err != nil {
		return nil, err
	}
	c.conn.Store(conn)
	return c, nil
}

var errExited = errors.New("the server exited without answering")

func (c *Client) startChild(ctx context.Context, cmd *exec.Cmd) (*connection, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, stdoutWriter := io.Pipe()
	cmd.Stdout = stdoutWriter
	cmd.WaitDelay = exitTimeout // A grandchild may keep the pipes open.
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{
		cmd:         cmd,
		stdin:       stdin,
		messages:    make(chan jsonrpc.Message),
		closing:     make(chan struct{}),
		outputEnded: make(chan struct{}),
		exited:      make(chan struct{}),
	}
	go func() {
		_ = cmd.Wait() // ProcessState records how it ended.
		close(p.exited)
		stdoutWriter.Close()
	}()
	go p.readAll(stdout, c.stray)
	conn, err := c.handshake(ctx, p, p.explainLoss)
	if err != nil {
		return nil, p.explainLoss(err)
	}
	return conn, nil
}

// process is the connection to a child process.
type process struct {
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	messages chan jsonrpc.Message

	closeOnce   sync.Once
	closing     chan struct{}
	exited      chan struct{}
	outputEnded chan struct{} // closed once stdout has been read and outputErr is set
	outputErr   error         // why the output ended, unless Close ended it
}

func (p *process) readAll(stdout io.ReadCloser, stray func(string)) {
	defer close(p.outputEnded)
	defer stdout.Close()
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, mcp.DefaultMaxLineLength+len("\r\n"))
	for lines.Scan() {
		text, msg := splitLine(lines.Bytes())
		if text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))); len(text) > 0 {
			stray(string(text))
		}
		if msg != nil {
			select {
			case p.messages <- msg:
			case <-p.closing:
			}
		}
	}
	select {
	case <-p.closing:
	default:
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			p.outputErr = errTooLarge
		} else {
			p.outputErr = fmt.Errorf("%w (%s)", errExited, p.cmd.ProcessState)
		}
	}
}

var messageStart = regexp.MustCompile(`\{\s*"(jsonrpc|id|result|error|method)"`)

// splitLine separates a message from any text that the server printed before it
// without a newline. Either may be missing.
func splitLine(line []byte) (text []byte, msg jsonrpc.Message) {
	line = bytes.Clone(line) // The decoded message refers to these bytes.
	if msg, err := jsonrpc.DecodeMessage(line); err == nil {
		return nil, msg
	}
	const attempts = 8 // keeps the search linear
	for _, at := range messageStart.FindAllIndex(line, attempts) {
		if msg, err := jsonrpc.DecodeMessage(line[at[0]:]); err == nil {
			return line[:at[0]], msg
		}
	}
	return line, nil
}

func (p *process) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-p.messages:
		return msg, nil
	case <-p.outputEnded:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *process) Write(ctx context.Context, msg jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	// A child that has stopped reading must not block the caller.
	written := make(chan error, 1)
	go func() {
		_, err := p.stdin.Write(append(data, '\n'))
		written <- err
	}()
	select {
	case err = <-written:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err != nil {
		closedWithin(p.outputEnded, exitTimeout) // Wait for outputErr, which explains the failure better.
	}
	return err
}

// Close stops the child as the spec describes: it closes stdin, then sends
// SIGTERM, and then kills it.
func (p *process) Close() error {
	p.closeOnce.Do(func() {
		close(p.closing)
		p.stdin.Close()
		if !closedWithin(p.exited, exitTimeout) && (p.cmd.Process.Signal(syscall.SIGTERM) != nil || !closedWithin(p.exited, exitTimeout)) {
			_ = p.cmd.Process.Kill() // It fails only if the child has just exited.
		}
		<-p.exited
		<-p.outputEnded
	})
	return nil
}

func (*process) SessionID() string { return "" }

func (p *process) explainLoss(err error) error {
	if _, answered := errors.AsType[*jsonrpc.Error](err); answered && !errors.Is(err, mcp.ErrConnectionClosed) {
		return err
	}
	select {
	case <-p.outputEnded:
		if p.outputErr != nil {
			return p.outputErr
		}
	default:
	}
	return err
}

func closedWithin(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}
