package hosts

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/proof/hosts/model"
)

var transcripts = flag.String("transcripts", "", "save each request to the model in this `folder`")

// conversationTimeout only ends a host that hangs. A conversation takes seconds.
const conversationTimeout = 5 * time.Minute

// serverKey is the bearer token that shop requires over HTTP.
const serverKey = "open-sesame"

// server says how a host reaches the server: by a command, or at a URL with a bearer token.
type server struct {
	Command []string `json:"command,omitempty"`
	URL     string   `json:"url,omitempty"`
	Key     string   `json:"key,omitempty"`
}

// conversation is one run of a host, in which the test plays the model.
type conversation struct {
	t      *testing.T // the test that is running, which may be a subtest
	host   host
	server server
	prompt string // what the user types

	home, project, journal string
	env                    []string // all that any process here has

	api    *model.API
	apiURL string
	// running ends when the host exits, and its cause says how.
	running context.Context
	turn    *model.Turn // the request that waits for a reply

	found findings
}

// newConversation makes empty home and project folders for a host.
func newConversation(t *testing.T, h host) *conversation {
	t.Helper()
	dir := filepath.Join(work, t.Name())
	c := &conversation{
		t: t, host: h, prompt: "Help me in the shop.", api: model.New(),
		home: filepath.Join(dir, "home"), project: filepath.Join(dir, "project"), journal: filepath.Join(dir, "journal"),
	}
	temp := filepath.Join(dir, "tmp")
	c.must(errors.Join(os.MkdirAll(c.home, 0o700), os.Mkdir(c.project, 0o700), os.Mkdir(temp, 0o700), os.WriteFile(c.journal, nil, 0o600)))
	c.env = []string{"HOME=" + c.home, "TMPDIR=" + temp, "PATH=" + filepath.Join(work, "bin") + ":/usr/bin:/bin", "SHOP_TOKEN=" + serverKey}
	api := httptest.NewServer(c.api)
	t.Cleanup(api.Close)
	c.apiURL = api.URL
	return c
}

func (c *conversation) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *conversation) writeFile(dir, name, text string) {
	path := filepath.Join(dir, name)
	c.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

// process returns a command that runs in the project, and is killed with its children when ctx ends.
func (c *conversation) process(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = c.project, slices.Clone(c.env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func program(name string) string { return filepath.Join(work, "bin", name) }

// useShop gives the host the shop server, on "stdio" or "http".
func (c *conversation) useShop(transport string) {
	command := []string{program("shop"), "-journal", c.journal}
	if transport == "stdio" {
		c.use(server{Command: command})
		return
	}
	shop := c.process(c.t.Context(), append(command, "-key", serverKey)...)
	stdout, err := shop.StdoutPipe()
	c.must(err)
	c.must(shop.Start())
	c.t.Cleanup(func() { _ = shop.Wait() }) // it is killed
	url, err := bufio.NewReader(stdout).ReadString('\n')
	c.must(err)
	c.use(server{URL: strings.TrimSpace(url), Key: serverKey})
}

// use gives the host a server, with mcpgen install if the host has a configuration file.
func (c *conversation) use(s server) {
	c.server = s
	if c.host.file == "" {
		return
	}
	// The file is as an editor on Windows may save it.
	c.writeFile(c.project, c.host.file, "\ufeff"+strings.ReplaceAll(c.host.fileText, "\n", "\r\n"))
	if s.URL != "" {
		c.mcpgen("install", c.host.name, "--name", "shop", s.URL, "--header", "Authorization: Bearer "+s.Key)
	} else {
		c.mcpgen("install", c.host.name, "--name", "shop", "--command", "'"+strings.Join(s.Command, "' '")+"'")
	}
	if output := c.mcpgen("call", "--config", c.host.file, "shop/revision"); !strings.Contains(output, "Noted.") {
		c.t.Errorf("mcpgen call --config printed:\n%s", output)
	}
}

func (c *conversation) mcpgen(args ...string) string {
	c.t.Helper()
	output, err := c.process(c.t.Context(), append([]string{program("mcpgen")}, args...)...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("mcpgen %s: %v\n%s", args[0], err, output)
	}
	return string(output)
}

var errExited = errors.New("the host has exited")

// start runs the host with any further arguments, and waits until the model has the tools.
func (c *conversation) start(moreArgs ...string) {
	c.t.Helper()
	t := c.t
	args, env := c.host.command(c)
	ctx, cancel := context.WithTimeout(t.Context(), conversationTimeout)
	t.Cleanup(cancel)
	cmd := c.process(ctx, append(args, moreArgs...)...)
	cmd.Env = append(cmd.Env, env...)
	output, err := os.Create(filepath.Join(c.home, "..", "output"))
	c.must(err)
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	c.must(cmd.Start())

	running, exited := context.WithCancelCause(context.Background())
	c.running = running
	go func() {
		if err := cmd.Wait(); err != nil {
			exited(fmt.Errorf("the host failed: %w", errors.Join(err, ctx.Err())))
		}
		exited(errExited)
	}()
	t.Cleanup(func() {
		<-running.Done()
		if text, _ := os.ReadFile(output.Name()); t.Failed() {
			t.Logf("%s printed:\n%s", c.host.title, text[max(0, len(text)-4000):])
		}
	})
	c.wait()
	for _, tool := range c.turn.Tools { // Codex and Claude Code keep back definitions until the model asks for them
		switch tool.Name {
		case "tool_search":
			c.call(tool.Name, `{"query": "shop", "limit": 50}`)
		case "ToolSearch":
			c.call(tool.Name, fmt.Sprintf(`{"query": "select:mcp__shop__%s"}`, strings.Join(c.shopTools(), ",mcp__shop__")))
		}
	}
}

// shopTools returns the names of the tools in shop's contract.
func (c *conversation) shopTools() (names []string) {
	var contract struct{ Tools []struct{ Name string } }
	readJSON(c.t, "shop/mcp_contract.json", &contract)
	for _, tool := range contract.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// wait waits for the host's next request to the model.
func (c *conversation) wait() {
	c.t.Helper()
	turn, err := c.api.Next(c.running)
	c.must(err)
	c.turn = turn
	if *transcripts != "" {
		dir := filepath.Join(*transcripts, strings.TrimPrefix(filepath.Dir(c.home), work))
		c.must(os.MkdirAll(dir, 0o777))
		c.must(os.WriteFile(filepath.Join(dir, fmt.Sprintf("%02d.json", len(turn.Results))), turn.Body, 0o666))
	}
}

// finish ends the conversation, and checks that the host exits without an error.
func (c *conversation) finish() {
	c.t.Helper()
	c.turn.Finish()
	if _, err := c.api.Next(c.running); !errors.Is(err, errExited) {
		c.t.Errorf("after the model's final answer, the host should exit; got %v", err)
	}
}

// tool returns the tool that the host made from the server's tool of this name.
func (c *conversation) tool(name string) model.Tool {
	c.t.Helper()
	var names []string
	for _, tool := range c.turn.Tools {
		if strings.HasSuffix(tool.Name, name) { // hosts put the server's name first
			return tool
		}
		names = append(names, tool.Name)
	}
	c.t.Fatalf("the model has no tool %s, only %s", name, names)
	return model.Tool{}
}

// outcome is what came of a call.
type outcome struct {
	text string // what the model is told
	ran  string // what the function wrote to the journal, or "" if it did not run
}

// call has the model call a tool.
func (c *conversation) call(name, arguments string) outcome {
	c.t.Helper()
	before := len(c.turn.Results)
	c.must(os.Truncate(c.journal, 0))
	c.turn.Call(c.tool(name), arguments)
	c.wait()
	if len(c.turn.Results) != before+1 {
		c.t.Fatalf("after one call, the conversation went from %d results to %d", before, len(c.turn.Results))
	}
	ran, err := os.ReadFile(c.journal)
	c.must(err)
	return outcome{c.turn.Results[before], strings.TrimSpace(string(ran))}
}

// decodeResult decodes the JSON object in what the model is told, and returns its size. Hosts put words
// around a result, and some send the JSON of its block of text.
func (c *conversation) decodeResult(text string, into any) (size int) {
	c.t.Helper()
	var object json.RawMessage
	if err := json.NewDecoder(strings.NewReader(text[max(0, strings.IndexByte(text, '{')):])).Decode(&object); err != nil {
		c.t.Fatalf("the result does not reach the model whole: %v\n%.1000s", err, text)
	}
	var block struct{ Text string }
	if json.Unmarshal(object, &block) == nil && block.Text != "" {
		return c.decodeResult(block.Text, into)
	}
	c.must(json.Unmarshal(object, into))
	return len(object)
}

// expect has the model call a tool. It checks the journal, and that the model is told each of the texts.
func (c *conversation) expect(name, arguments, ran string, texts ...string) outcome {
	c.t.Helper()
	got := c.call(name, arguments)
	if got.ran != ran {
		c.t.Errorf("%s %s: the journal has %q, want %q; the model is told:\n%s", name, arguments, got.ran, ran, got.text)
	}
	for _, text := range texts {
		if !strings.Contains(got.text, text) {
			c.t.Errorf("%s %s: the model is not told %q, but:\n%s", name, arguments, text, got.text)
		}
	}
	return got
}
