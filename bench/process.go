package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// The servers that are compared. Each name is also that of its binary.
const (
	mcpgen = "mcpgen"
	goSDK  = "go-sdk"
	mcpGo  = "mcp-go"
	floor  = "floor"
)

var (
	contestants = []string{mcpgen, goSDK, mcpGo, floor}
	libraries   = []string{mcpgen, goSDK, mcpGo}
)

const (
	shopContract = "servers/mcpgen/mcp_contract.json"
	// withWebSocket is a separate binary, so that the sizes of the others can be compared.
	withWebSocket = "mcpgen-websocket"
)

func (b *bench) buildServers() error {
	errs := []error{b.build(withWebSocket, "servers/mcpgen", "-tags=websocket")}
	for _, name := range contestants {
		errs = append(errs, b.build(name, filepath.Join("servers", strings.ReplaceAll(name, "-", ""))))
	}
	return errors.Join(errs...)
}

// process is a running server.
type process struct {
	cmd    *exec.Cmd
	addr   string // empty on stdio
	token  string // that it requires, if any
	stdin  io.Writer
	stdout io.Reader
	stderr bytes.Buffer
}

// start runs a server, and returns once it can be reached.
func start(binary, contract string, via transport) (*process, error) {
	p := &process{cmd: exec.Command(binary, "-contract", contract)}
	if via != stdio {
		free, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		p.addr = free.Addr().String()
		free.Close()
		p.cmd.Args = append(p.cmd.Args, "-http", p.addr)
	}
	if via == httpWithToken {
		p.token, p.cmd.Args = token, append(p.cmd.Args, "-token", token)
	}
	var inErr, outErr error
	p.stdin, inErr = p.cmd.StdinPipe()
	p.stdout, outErr = p.cmd.StdoutPipe()
	p.cmd.Stderr = &p.stderr
	if err := errors.Join(inErr, outErr, p.cmd.Start()); err != nil || via == stdio {
		return p, err
	}
	for range 1000 {
		if conn, err := net.Dial("tcp", p.addr); err == nil {
			return p, conn.Close()
		}
		time.Sleep(5 * time.Millisecond)
	}
	p.stop()
	return nil, fmt.Errorf("%s does not listen: %s", binary, &p.stderr)
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait() // it was killed
}

// cpuTime is the user and system time of a process so far. The scheduler's own
// count for each thread is exact, where that of the process comes in ticks.
func cpuTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var spent time.Duration
		stat, _ := os.ReadFile(thread)
		_, _ = fmt.Sscan(string(stat), &spent)
		total += spent
	}
	return total
}

// peakMemory is the most bytes that a running process has had resident.
func peakMemory(pid int) (bytes int64) {
	_, _ = fmt.Sscan(procField(fmt.Sprintf("/proc/%d/status", pid), "VmHWM"), &bytes)
	return bytes << 10
}

// procField returns the value of a "name: value" line.
func procField(file, name string) string {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
