package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	goruntime "runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/tools/txtar"

	"github.com/mcpgen/mcpgen/internal/modcache"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/runtime"
)

// TestDev edits one module while clients of old and new revisions are connected, on stdio and over HTTP.
func TestDev(t *testing.T) {
	layOutDevModule(t)
	released := make(chan struct{})
	gate := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(gate.Close)
	web, url := startDevOnHTTP(t, "--", gate.URL)

	var hosts []*devHost
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		pipe := newDevCommand(t, "--", gate.URL)
		hosts = append(hosts,
			connectDevHost(t, pipe, &mcp.CommandTransport{Command: pipe.Cmd}, revision),
			connectDevHost(t, web, &mcp.StreamableClientTransport{Endpoint: url}, revision))
	}
	each := func(do func(*devHost)) {
		for _, h := range hosts {
			do(h)
		}
	}

	// After a rebuild, calls in flight and open questions stay with the old build.
	var inFlight sync.WaitGroup
	each(func(h *devHost) {
		h.expect("word", "one")
		h.dev.await(t, "the server printed to stdout, which hosts read as the protocol: stray")
		inFlight.Go(func() { h.expect("slow", "one") })
		h.hear("progress")
		inFlight.Go(func() { h.expect("confirm", "one") })
		h.hear("question")
	})
	replaceIn(t, "words/words.go", "// more", "// Greet greets.\n//\n//mcp:prompt\nfunc Greet() string { return \"hi\" }")
	replaceIn(t, "words/word.txt", "one", "two")
	each(func(h *devHost) {
		h.hear("tools")
		h.hear("prompts")
		h.expect("word", "two")
		if list, err := h.ListPrompts(t.Context(), nil); err != nil || len(list.Prompts) != 1 {
			t.Errorf("%s: got the prompts %v, %v", h.name, list, err)
		}
		close(h.answer)
	})
	close(released)
	inFlight.Wait()

	// A build that does not start changes nothing.
	replaceIn(t, "main.go", "// early", `panic("too early")`)
	each(func(h *devHost) {
		h.dev.await(t, "still serving the last good build")
		h.dev.await(t, "panic: too early")
		h.expect("word", "two")
	})

	// An embedded file alone is a change. A crash fails one call.
	replaceIn(t, "words/word.txt", "two", "three")
	replaceIn(t, "main.go", `panic("too early")`, "")
	each(func(h *devHost) {
		h.hear("tools")
		h.expect("crash", "the server exited without answering (exit status 3)")
		h.expect("word", "three")
	})
	replaceIn(t, "words/word.txt", "three", "four")
	each(func(h *devHost) {
		h.hear("tools")
		h.expect("word", "four")
	})

	each(func(h *devHost) { check(t, h.Close()) })
	web.interrupt(t)
	each(func(h *devHost) {
		log := h.dev.log.String()
		if n := strings.Count(log, "reloaded in"); n != 3 || strings.Contains(log, "unchanged") {
			t.Errorf("%s: want three reloads and no idle build:\n%s", h.name, log)
		}
		for _, match := range regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(log, -1) {
			pid, _ := strconv.Atoi(match[1])
			if p, _ := os.FindProcess(pid); p.Signal(syscall.Signal(0)) == nil {
				t.Errorf("%s: process %d is left", h.name, pid)
			}
		}
		if left, _ := filepath.Glob(filepath.Join(h.dev.temp, "mcpgen-*")); len(left) > 0 {
			t.Errorf("%s: %s is left", h.name, left[0])
		}
	})
}

func TestDevReloadsAPage(t *testing.T) {
	layOutDevModule(t)
	const uri = "ui://words/page.html"
	var hosts []*devHost
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		pipe := newDevCommand(t)
		hosts = append(hosts, connectDevHost(t, pipe, &mcp.CommandTransport{Command: pipe.Cmd}, revision))
	}
	read := func(h *devHost, want string) {
		if res, err := h.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri}); err != nil || res.Contents[0].Text != want {
			t.Fatalf("%s: the page is %v, %v; want %s", h.name, res, err, want)
		}
	}

	// The page is named before it exists.
	replaceIn(t, "words/words.go", "//mcp:tool\n", "//mcp:tool\n//mcp:app page.html\n")
	for _, h := range hosts {
		h.dev.await(t, "page.html does not exist")
	}
	check(t, os.WriteFile("words/page.html", []byte("<p>one"), 0o666))
	for _, h := range hosts {
		h.hear("tools")
		read(h, "<p>one")
		check(t, h.Subscribe(t.Context(), &mcp.SubscribeParams{URI: uri}))
		read(h, "<p>one") // by now the subscription has begun
	}
	replaceIn(t, "words/page.html", "one", "two")
	for _, h := range hosts {
		h.hear("page")
		read(h, "<p>two")
	}
}

const (
	devHandshake = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"host","version":"1"}}}`
	devWordCall  = `{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"word"}}`
)

func TestDevOverHTTP(t *testing.T) {
	layOutDevModule(t)
	web, url := startDevOnHTTP(t)

	t.Run("sessions beyond the limit give up their processes", func(t *testing.T) {
		web.await(t, "watching for saves")
		var sessions []string
		for range 20 {
			res, _ := rawPost(t, url, "HTTP/1.1", devHandshake)
			sessions = append(sessions, res.Header.Get("Mcp-Session-Id"))
		}
		web.awaitTimes(t, " done ", 20-16)
		web.awaitTimes(t, " pid ", 20)

		// The first session still works. Its message is a batch, and has several lines.
		batch := "[" + strings.ReplaceAll(devWordCall, ",", ",\r\n") + `,{"jsonrpc":"2.0","id":2,"method":"ping"}]`
		_, body := rawPost(t, url, "HTTP/1.1", batch, "Mcp-Session-Id: "+sessions[0])
		if !strings.Contains(body, `"text":"one`) || !strings.Contains(body, `"id":2,"result":{}`) {
			t.Errorf("the batch got %s", body)
		}
		web.awaitTimes(t, " done ", 21-16)
	})

	t.Run("an older host may skip the handshake", func(t *testing.T) {
		if _, body := rawPost(t, url, "HTTP/1.1", devWordCall); !strings.Contains(body, `"text":"one`) {
			t.Errorf("got %s", body)
		}
	})

	t.Run("access is checked as by a server", func(t *testing.T) {
		server := httptest.NewServer(runtime.NewServer(new(runtime.Service)).Handler())
		defer server.Close()
		for _, test := range []struct {
			protocol, header string
			want             int
		}{
			{"HTTP/1.1", "Sec-Fetch-Site: none", 200},
			{"HTTP/1.1", "Origin: http://ADDRESS", 200},
			{"HTTP/1.1", "Host: app.localhost", 200},
			{"HTTP/1.0", "Sec-Fetch-Site: none", 403},
			{"HTTP/1.1", "Sec-Fetch-Site: cross-site", 403},
			{"HTTP/1.1", "Sec-Fetch-Site: same-site", 403},
			{"HTTP/1.1", "Cf-Connecting-Ip: 192.0.2.1", 403},
			{"HTTP/1.1", "True-Client-Ip: 192.0.2.1", 403},
			{"HTTP/1.1", "X-Forwarded-For: 192.0.2.1", 403},
			{"HTTP/1.1", "X-Real-Ip: 192.0.2.1", 403},
			{"HTTP/1.1", "Forwarded: for=192.0.2.1", 403},
			{"HTTP/1.1", "Via: 1.1 proxy", 403},
			{"HTTP/1.1", "Origin: https://page.example", 403},
			{"HTTP/1.1", "Origin: null", 403},
			{"HTTP/1.1", "Host: other.example", 403},
			{"HTTP/1.1", "Content-Type: text/plain", 415},
			{"HTTP/1.1", "Accept: text/html", 406},
			{"HTTP/1.1", "Mcp-Protocol-Version: 1999-01-01", 400},
			{"HTTP/1.1", "Mcp-Session-Id: unknown", 404},
		} {
			fromServer, _ := rawPost(t, server.URL+"/mcp", test.protocol, devHandshake, test.header)
			fromDev, body := rawPost(t, url, test.protocol, devHandshake, test.header)
			if fromDev.StatusCode != test.want || fromServer.StatusCode != test.want {
				t.Errorf("%v: dev gave %d and a server %d", test, fromDev.StatusCode, fromServer.StatusCode)
			}
			if strings.Contains(body, "runtime.") {
				t.Errorf("%v: dev advises an option: %s", test, body)
			}
		}
	})

	// The port is taken, so that this test cannot open one to the network.
	exposed := newDevCommand(t, "--http", regexp.MustCompile(`:\d+`).FindString(url))
	if err, log := exposed.Run(), exposed.log.String(); err == nil || !strings.Contains(log, "listen on localhost") || strings.Contains(log, "runtime.") {
		t.Errorf("on every address, dev ended with %v:\n%s", err, log)
	}
	web.interrupt(t)
}

// TestDevWithoutBuild shows that a request waits for a good build, but does not hold up shutdown.
func TestDevWithoutBuild(t *testing.T) {
	layOutDevModule(t)
	replaceIn(t, "main.go", "// early", "mistake")
	start := func() (*devCommand, io.Closer, *bufio.Scanner) {
		d := newDevCommand(t)
		in, err := d.StdinPipe()
		check(t, err)
		out, err := d.StdoutPipe()
		check(t, err)
		check(t, d.Start())
		// The refusal of the second line shows that the first has been accepted.
		_, err = io.WriteString(in, devHandshake+"\nnonsense\n")
		check(t, err)
		lines := bufio.NewScanner(out)
		expectLine(t, lines, "not valid JSON")
		return d, in, lines
	}

	ended, in, lines := start()
	check(t, in.Close())
	expectLine(t, lines, "no running server")
	check(t, ended.Wait())

	interrupted, _, lines := start()
	check(t, interrupted.Process.Signal(os.Interrupt))
	expectLine(t, lines, "no running server")
	check(t, interrupted.Wait())

	repaired, _, lines := start()
	replaceIn(t, "main.go", "mistake", "")
	expectLine(t, lines, `"serverInfo"`)
	repaired.interrupt(t)
}

// A host that has no answer to its probe during the first build falls back to initialize.
func TestDevAfterAbandonedProbe(t *testing.T) {
	layOutDevModule(t)
	const probe = `{"jsonrpc":"2.0","id":0,"method":"server/discover","params":{"_meta":` +
		`{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	d := newDevCommand(t)
	d.Stdin = strings.NewReader(probe + "\n" + devHandshake + "\n" + devWordCall + "\n")
	output, err := d.Output()
	check(t, err)
	for _, want := range []string{`"supportedVersions"`, `"protocolVersion":"2025-03-26"`, `"text":"one\n"`} {
		if !bytes.Contains(output, []byte(want)) {
			t.Errorf("want %s in:\n%s", want, output)
		}
	}
}

func expectLine(t *testing.T, lines *bufio.Scanner, want string) {
	t.Helper()
	if !lines.Scan() || !strings.Contains(lines.Text(), want) {
		t.Fatalf("got the line %q, want one with %q", lines.Text(), want)
	}
}

type responseHead struct {
	StatusCode int
	Header     http.Header
}

// rawPost writes a request itself, since an [http.Client] cannot speak HTTP/1.0.
// In the headers, ADDRESS stands for the server's.
func rawPost(t *testing.T, url, protocol, body string, headers ...string) (responseHead, string) {
	t.Helper()
	address := strings.Split(url, "/")[2]
	header := http.Header{"Host": {address}, "Content-Type": {"application/json"}, "Content-Length": {strconv.Itoa(len(body))}}
	for _, line := range headers {
		name, value, _ := strings.Cut(line, ": ")
		header.Set(name, strings.ReplaceAll(value, "ADDRESS", address))
	}
	var head strings.Builder
	check(t, header.Write(&head))
	conn, err := net.Dial("tcp", address)
	check(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST /mcp %s\r\n%s\r\n%s", protocol, &head, body)
	check(t, err)
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(t, err)
	defer res.Body.Close()
	reply, err := io.ReadAll(res.Body)
	check(t, err)
	return responseHead{res.StatusCode, res.Header}, string(reply)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func layOutDevModule(t *testing.T) {
	if goruntime.GOOS == "windows" {
		t.Skip("the tests end dev with a signal")
	}
	modcache.Fill(t)
	source, err := self.Find(t.Context())
	check(t, err)
	archive, err := txtar.ParseFile("testdata/dev/module.txt")
	check(t, err)
	files, err := txtar.FS(archive)
	check(t, err)
	dir := t.TempDir()
	check(t, os.CopyFS(dir, files))
	check(t, writeModule(dir, source.Checkout))
	t.Chdir(dir)
}

func replaceIn(t *testing.T, name, old, next string) {
	text, err := os.ReadFile(filepath.FromSlash(name))
	check(t, err)
	check(t, os.WriteFile(name, bytes.Replace(text, []byte(old), []byte(next), 1), 0o666))
}

type devCommand struct {
	*exec.Cmd
	log  *devLog
	temp string
}

// devLog takes the command's stderr.
type devLog struct {
	mu      sync.Mutex
	text    strings.Builder
	written chan struct{}
}

func (l *devLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case l.written <- struct{}{}:
	default:
	}
	return l.text.Write(p)
}

func (l *devLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func newDevCommand(t *testing.T, args ...string) *devCommand {
	d := &devCommand{
		Cmd:  exec.CommandContext(t.Context(), "mcpgen", append([]string{"dev"}, args...)...),
		log:  &devLog{written: make(chan struct{}, 1)},
		temp: t.TempDir(),
	}
	d.Stderr, d.Env = d.log, append(os.Environ(), "TMPDIR="+d.temp, "GOPROXY=off")
	return d
}

func startDevOnHTTP(t *testing.T, args ...string) (d *devCommand, url string) {
	d = newDevCommand(t, append([]string{"--http", "localhost:0"}, args...)...)
	check(t, d.Start())
	d.await(t, "/mcp\n")
	return d, regexp.MustCompile(`http://\S+`).FindString(d.log.String())
}

func (d *devCommand) interrupt(t *testing.T) {
	t.Helper()
	check(t, d.Process.Signal(os.Interrupt))
	check(t, d.Wait())
}

const devTimeout = 3 * time.Minute

func (d *devCommand) await(t *testing.T, text string) {
	t.Helper()
	d.awaitTimes(t, text, 1)
}

// awaitTimes waits until the log has text at least n times.
func (d *devCommand) awaitTimes(t *testing.T, text string, n int) {
	t.Helper()
	deadline := time.After(devTimeout)
	for strings.Count(d.log.String(), text) < n {
		select {
		case <-d.log.written:
		case <-deadline:
			t.Fatalf("dev did not print %q %d times:\n%s", text, n, d.log)
		}
	}
}

type devHost struct {
	*mcp.ClientSession
	t      *testing.T
	name   string
	dev    *devCommand
	heard  map[string]chan struct{}
	answer chan struct{}
}

func connectDevHost(t *testing.T, dev *devCommand, transport mcp.Transport, revision string) *devHost {
	h := &devHost{t: t, name: fmt.Sprintf("%s on %T", revision, transport), dev: dev, heard: map[string]chan struct{}{}, answer: make(chan struct{})}
	for _, what := range []string{"tools", "prompts", "progress", "question", "page"} {
		h.heard[what] = make(chan struct{}, 16)
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "host"}, &mcp.ClientOptions{
		ToolListChangedHandler:   func(context.Context, *mcp.ToolListChangedRequest) { h.heard["tools"] <- struct{}{} },
		PromptListChangedHandler: func(context.Context, *mcp.PromptListChangedRequest) { h.heard["prompts"] <- struct{}{} },
		ResourceUpdatedHandler:   func(context.Context, *mcp.ResourceUpdatedNotificationRequest) { h.heard["page"] <- struct{}{} },
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			if req.Params.ProgressToken == "mine" {
				h.heard["progress"] <- struct{}{}
			}
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			h.heard["question"] <- struct{}{}
			select {
			case <-h.answer:
			case <-t.Context().Done():
			}
			return &mcp.ElicitResult{Action: "accept", Content: map[string]any{"confirm": true}}, nil
		},
	})
	var err error
	h.ClientSession, err = client.Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	check(t, err)
	t.Cleanup(func() { h.Close() })
	if got := h.InitializeResult().ProtocolVersion; got != revision {
		t.Fatalf("%s: got revision %s", h.name, got)
	}
	if list, err := h.ListResources(t.Context(), nil); err != nil || len(list.Resources) > 0 {
		t.Fatalf("%s: got the resources %v, %v; want none", h.name, list, err)
	}
	return h
}

func (h *devHost) hear(what string) {
	h.t.Helper()
	select {
	case <-h.heard[what]:
	case <-time.After(devTimeout):
		h.t.Fatalf("%s heard of no %s:\n%s", h.name, what, h.dev.log)
	}
}

// expect calls a tool, and checks the end of its text or its error.
func (h *devHost) expect(tool, want string) {
	h.t.Helper()
	result, err := h.CallTool(h.t.Context(), &mcp.CallToolParams{Name: tool, Meta: mcp.Meta{"progressToken": "mine"}})
	got := fmt.Sprint(err)
	if err == nil {
		got = result.Content[0].(*mcp.TextContent).Text
	}
	if !strings.HasSuffix(strings.TrimSpace(got), want) {
		h.t.Errorf("%s: %s gave %q, want %q", h.name, tool, got, want)
	}
}
