package runtime_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	goruntime "runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
)

// The test binary, started with "serve ADDR OPTION...", is a server.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == "serve":
		service, opts := testservice.Tools(), []runtime.Option{}
		for _, name := range os.Args[3:] {
			if name == "everything" {
				service = testservice.Everything()
			} else {
				opts = append(opts, processOptions[name])
			}
		}
		if err := runtime.NewServer(service, opts...).Run(context.Background(), os.Args[2]); err != nil {
			log.Fatal(err)
		}
	case len(os.Args) > 1 && os.Args[1] == "child":
		input, _ := io.ReadAll(os.Stdin)
		fmt.Printf("from a child that read %d bytes\n", len(input))
	default:
		_ = flag.Set("test.parallel", "8") // these tests mostly wait; the command line still wins
		os.Exit(m.Run())
	}
}

var processOptions = map[string]runtime.Option{
	"64 KiB":         runtime.WithMaxMessageSize(64 << 10),
	"100 KiB in all": runtime.WithMaxInFlightSize(100 << 10),
	"1 MiB decoded":  runtime.WithMaxDecodedSize(1 << 20),
	"2 requests":     runtime.WithMaxRequests(2),
	"2 sessions":     runtime.WithMaxSessions(2),
	"sessions":       runtime.WithSessions(),
	"no sessions":    runtime.WithoutSessions(),
	"brief calls":    runtime.WithCallTimeout(50 * time.Millisecond),
	"brief drain":    runtime.WithDrainTimeout(time.Second),
	"endless drain":  runtime.WithDrainTimeout(time.Hour),
	"brief headers":  runtime.WithHeaderTimeout(100 * time.Millisecond),
	"brief transfer": runtime.WithTransferTimeout(300 * time.Millisecond),
	"brief idling":   runtime.WithIdleTimeout(100 * time.Millisecond),
	"1 request":      runtime.WithMaxRequests(1),
	"anonymous":      runtime.WithAnonymousAccess(),
	"proxy":          runtime.WithAllowedHosts("mcp.example.com"),
	"local":          runtime.WithLocalCaller(),
}

const (
	newer   = "2026-07-28"
	older   = "2025-11-25"
	oldest  = "2025-03-26" // the last with batches
	forever = 3_600_000    // milliseconds, for the tool "wait"
	// hung is how long a test waits for what must happen.
	hung = 60 * time.Second
)

type object = map[string]any

// message is anything that a server sends.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
		Data    json.RawMessage
	}
	raw    string
	status int
}

// text returns an error's message or a tool's text, marked if it is an error.
func (m message) text() string {
	if m.Error != nil {
		return fmt.Sprintf("error %d: %s", m.Error.Code, m.Error.Message)
	}
	var result struct {
		IsError bool
		Content []struct{ Text string }
	}
	if json.Unmarshal(m.Result, &result) != nil || len(result.Content) == 0 {
		return m.raw
	}
	if result.IsError {
		return "failed: " + result.Content[0].Text
	}
	return result.Content[0].Text
}

// process is a running server, and a client of it that shows every byte.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	stderr   logBuffer
	url      string // "" on stdio
	revision string
	header   http.Header
	inbox    chan message
	exited   chan error
	lastID   int
	hangUp   context.CancelFunc // ends the latest HTTP request
}

// everywhere runs a test over both transports, for both kinds of client.
func everywhere(t *testing.T, test func(*testing.T, *process), opts ...string) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		for _, revision := range []string{newer, older} {
			t.Run(transport+" "+revision, func(t *testing.T) {
				t.Parallel()
				test(t, start(t, transport, revision, opts...))
			})
		}
	}
}

func start(t *testing.T, transport, revision string, opts ...string) *process {
	t.Helper()
	addr := map[string]string{"http": "127.0.0.1:0"}[transport]
	p := &process{t: t, revision: revision, header: http.Header{}, inbox: make(chan message, 10_000), exited: make(chan error, 1)}
	p.cmd = exec.Command(os.Args[0], append([]string{"serve", addr}, opts...)...)
	p.cmd.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	p.cmd.Stderr = &p.stderr
	p.stdin, _ = p.cmd.StdinPipe()
	stdout, _ := p.cmd.StdoutPipe()
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		p.readLines(stdout, 0)
		p.exited <- p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		<-p.exited //nolint:errcheck // it was killed
		if strings.Contains(p.stderr.String(), "DATA RACE") {
			t.Error("the server has a data race")
		}
		if t.Failed() {
			t.Logf("the server's standard error:\n%.5000s", &p.stderr)
		}
	})
	if transport == "http" {
		p.awaitLog("/mcp", 1)
		p.url = regexp.MustCompile(`http://\S+`).FindString(p.stderr.String())
	}
	if revision != newer {
		p.shakeHands()
	}
	return p
}

func (p *process) shakeHands() message {
	p.t.Helper()
	p.header.Del("Mcp-Session-Id")
	id, body := p.request("initialize", object{
		"protocolVersion": p.revision, "capabilities": object{"elicitation": object{}}, "clientInfo": object{"name": "test", "version": "1"},
	})
	if p.url == "" {
		p.send(body)
	} else if response := p.do(p.t.Context(), http.MethodPost, body); response != nil {
		p.header.Set("Mcp-Session-Id", response.Header.Get("Mcp-Session-Id"))
		p.readLines(response.Body, response.StatusCode)
		response.Body.Close()
	}
	reply := p.reply(id)
	if reply.Error == nil {
		p.notify("notifications/initialized", object{})
	}
	return reply
}

func (p *process) readLines(r io.Reader, status int) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 32<<20)
	for lines.Scan() {
		line := strings.TrimPrefix(lines.Text(), "data: ")
		if status != 0 && (line == "" || line == "event: message" || line[0] == ':') {
			continue
		}
		m := message{raw: line, status: status}
		_ = json.Unmarshal([]byte(line), &m) // stray output stays raw
		p.inbox <- m
	}
}

func (p *process) request(method string, params object) (id int, body string) {
	p.lastID++
	if p.revision == newer {
		meta, _ := params["_meta"].(object)
		params["_meta"] = object{"io.modelcontextprotocol/protocolVersion": newer, "io.modelcontextprotocol/clientCapabilities": object{}}
		maps.Copy(params["_meta"].(object), meta)
	}
	// The id comes last, as from the TypeScript SDK.
	return p.lastID, fmt.Sprintf(`{"method":%q,"params":%s,"jsonrpc":"2.0","id":%d}`, method, toJSON(params), p.lastID)
}

func toJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func (p *process) newRequest(ctx context.Context, method, body string) *http.Request {
	req, _ := http.NewRequestWithContext(ctx, method, p.url, strings.NewReader(body))
	var m struct {
		Method string
		Params struct{ Name, URI string }
	}
	_ = json.Unmarshal([]byte(body), &m) // some tests send what is not JSON
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {p.revision}, "Mcp-Method": {m.Method}, "Mcp-Name": {m.Params.Name + m.Params.URI},
	}
	maps.Copy(req.Header, p.header.Clone())
	req.Host = p.header.Get("Host")
	return req
}

func (p *process) do(ctx context.Context, method, body string) *http.Response {
	p.t.Helper()
	response, err := http.DefaultClient.Do(p.newRequest(ctx, method, body))
	if err != nil {
		p.t.Fatal(err)
	}
	return response
}

// send does not wait for the reply.
func (p *process) send(body string) {
	if p.url == "" {
		_, _ = io.WriteString(p.stdin, body+"\n") // a server that is gone fails the wait for its reply
		return
	}
	ctx, cancel := context.WithCancel(p.t.Context())
	p.hangUp = cancel
	req := p.newRequest(ctx, http.MethodPost, body)
	go func() {
		if response, err := http.DefaultClient.Do(req); err == nil {
			defer response.Body.Close()
			p.readLines(response.Body, response.StatusCode)
		}
	}()
}

func (p *process) notify(method string, params object) {
	p.t.Helper()
	body := toJSON(object{"jsonrpc": "2.0", "method": method, "params": params})
	if p.url == "" {
		p.send(body)
	} else if status := p.status(http.MethodPost, body); status != http.StatusAccepted {
		p.t.Fatalf("%s: status %d", method, status)
	}
}

func (p *process) status(method, body string) int {
	p.t.Helper()
	response := p.do(p.t.Context(), method, body)
	defer response.Body.Close()
	return response.StatusCode
}

func (p *process) begin(tool string, args any) int {
	id, body := p.request("tools/call", object{"name": tool, "arguments": args})
	p.send(body)
	return id
}

// cancel cancels the latest call as the revision and transport have it.
func (p *process) cancel(id int) {
	if p.url != "" && p.revision == newer {
		p.hangUp()
	} else {
		p.notify("notifications/cancelled", object{"requestId": id})
	}
}

func (p *process) call(tool string, args any) message {
	p.t.Helper()
	return p.reply(p.begin(tool, args))
}

func (p *process) ask(method string, params object) message {
	p.t.Helper()
	id, body := p.request(method, params)
	p.send(body)
	return p.reply(id)
}

func (p *process) next() message {
	p.t.Helper()
	select {
	case m := <-p.inbox:
		return m
	case <-time.After(hung):
		p.t.Fatal("no message came")
		return message{}
	}
}

// reply returns the next message, which must answer id. A refusal of HTTP may
// come before the id is read.
func (p *process) reply(id int) message {
	p.t.Helper()
	m := p.next()
	if string(m.ID) != fmt.Sprint(id) && (m.ID != nil || m.status < 400) {
		p.t.Fatalf("want the reply to %d; got %.300s", id, m.raw)
	}
	return m
}

func (p *process) awaitLog(text string, times int) {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("%q in the log %d times", text, times), func() bool { return strings.Count(p.stderr.String(), text) >= times })
}

func (p *process) terminate() {
	p.t.Helper()
	if goruntime.GOOS == "windows" {
		p.t.Skip("Windows cannot send the signal")
	}
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		p.t.Fatal(err)
	}
}

func (p *process) awaitSuccess() {
	p.t.Helper()
	select {
	case err := <-p.exited:
		if err != nil {
			p.t.Fatalf("the server ended with %v", err)
		}
	case <-time.After(hung):
		p.t.Fatal("the server did not exit")
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(hung); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never saw %s", what)
		}
	}
}

// holdStubborn returns arguments that keep the tool "stubborn" running until
// release is called or the test ends. They work across processes.
func holdStubborn(t *testing.T) (args object, release func()) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	release = func() { listener.Close() }
	t.Cleanup(release)
	return object{"text": listener.Addr().String()}, release
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		testservice.Contains(t, got, want)
	}
}

func lacks(t *testing.T, got, unwanted string) {
	t.Helper()
	if strings.Contains(got, unwanted) {
		t.Errorf("want no %q in:\n%.1000s", unwanted, got)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.1000s\nwant %v", fmt.Sprint(got), want)
	}
}

type logBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.String()
}
