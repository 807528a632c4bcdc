// Package target builds, starts or connects to the server that a command line names.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/display"
	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/internal/shellwords"
	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/websocket"
)

// Target is a server: a Go package, a URL or a command line.
type Target struct {
	Name    string // a package or a URL; unused if Command is set
	Command string
	// Process, if set, returns the command that runs the server. It overrides Name and Command.
	Process func() *exec.Cmd
	// Timeout limits the time to connect. The default is long enough for a command that first downloads
	// or compiles its server.
	Timeout time.Duration
	Tags    []string
	// Headers are for a URL, each written as "Name: value".
	Headers []string
	Options []client.Option
	// Write writes a package's regenerated files. Its error is returned unchanged.
	Write func(*generator.Result) error
	// Stderr receives the server's stderr, and warnings about its stdout. It must be safe for concurrent use.
	Stderr io.Writer
}

// Use connects to the server and calls use. It then closes the connection and removes any program that it built.
func (t *Target) Use(ctx context.Context, use func(*client.Client) error) error {
	opts, err := t.options()
	if err != nil {
		return err
	}
	var process *exec.Cmd
	switch {
	case t.Process != nil:
		process = t.Process()
	case t.Command != "":
		words, err := t.Words()
		if err != nil {
			return err
		}
		process = exec.Command(words[0], words[1:]...)
	case t.IsPackage():
		dir, err := os.MkdirTemp("", "mcpgen-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		program, err := t.Build(ctx, dir)
		if err != nil {
			return err
		}
		process = exec.Command(program)
	}
	timeout := cmp.Or(t.Timeout, time.Minute)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	c, err := t.connect(limited, process, opts)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no answer in %g seconds; a package or command must serve MCP on stdin and stdout", timeout.Seconds())
	}
	if err != nil {
		return fmt.Errorf("cannot connect: %w", t.withLoginAdvice(err))
	}
	defer c.Close()
	return t.withLoginAdvice(use(c))
}

// IsURL reports whether the target is the URL of a running server.
func (t *Target) IsURL() bool {
	return t.Process == nil && t.Command == "" && strings.Contains(t.Name, "://")
}

// IsPackage reports whether the server must be built.
func (t *Target) IsPackage() bool { return t.Process == nil && t.Command == "" && !t.IsURL() }

// Words returns the program and the arguments of Command.
func (t *Target) Words() ([]string, error) {
	words, err := shellwords.Split(t.Command)
	if err != nil {
		return nil, fmt.Errorf("--command: %w", err)
	}
	if len(words) == 0 {
		return nil, errors.New("--command is blank")
	}
	return words, nil
}

var headerLine = regexp.MustCompile("^\\s*([-!#$%&'*+.^`|~\\w]+)\\s*:\\s*([^\\x00-\\x08\\x0a-\\x1f\\x7f]*?)\\s*$")

// Header returns Headers, checked and parsed.
func (t *Target) Header() (http.Header, error) {
	header := http.Header{}
	for _, line := range t.Headers {
		match := headerLine.FindStringSubmatch(line)
		switch {
		case !t.IsURL():
			return nil, errors.New("--header is for a URL; a package or command takes its settings from the environment")
		case match == nil: // it may be a secret, so it is not shown
			return nil, errors.New("--header must be one line in quotes, such as 'Authorization: Bearer TOKEN'")
		}
		header.Add(match[1], match[2])
	}
	return header, nil
}

func (t *Target) options() ([]client.Option, error) {
	opts := []client.Option{client.WithInfo("mcpgen", self.Version()), client.WithWebSocket(websocket.Transport)}
	header, err := t.Header()
	for name, values := range header {
		for _, value := range values {
			opts = append(opts, client.WithHeader(name, value))
		}
	}
	return append(opts, t.Options...), err
}

func (t *Target) connect(ctx context.Context, process *exec.Cmd, opts []client.Option) (*client.Client, error) {
	if process == nil {
		return t.dial(ctx, opts)
	}
	process.Stderr = t.Stderr
	return client.Start(ctx, process, append(opts, client.WithStrayOutput(t.warnOfStrayOutput()))...)
}

func (t *Target) warnOfStrayOutput() func(string) {
	const advice = "mcpgen: warning: the server printed to stdout, which hosts read as the protocol; print this to stderr instead:\n"
	heading := advice
	return func(text string) {
		fmt.Fprintf(t.Stderr, "%s  %s\n", heading, display.Line(text))
		heading = ""
	}
}
