package manual

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/gocmd"
	"github.com/mcpgen/mcpgen/internal/modcache"
	"github.com/mcpgen/mcpgen/internal/self"
	"github.com/mcpgen/mcpgen/internal/shellwords"
	_ "github.com/mcpgen/mcpgen/runtime/runtimetest" // the pages compile it, so a change to it must invalidate cached test results
)

func TestFirstServerAndTheGuidesThatContinueIt(t *testing.T) {
	first := newReader(t)
	first.follow(readPage(t, "docs/guides/first-server.md"))
	for _, guide := range []string{"client", "contract", "long-running", "results", "schema", "shipping"} {
		t.Run(guide, func(t *testing.T) {
			if _, err := exec.LookPath("git"); err != nil && guide == "contract" {
				t.Skip("the guide needs git")
			}
			r := newReader(t)
			if err := os.CopyFS(r.dir, os.DirFS(first.dir)); err != nil {
				t.Fatal(err)
			}
			r.follow(readPage(t, "docs/guides/"+guide+".md"))
		})
	}
}

func TestHTTPGuide(t *testing.T) {
	newReader(t).follow(readPage(t, "docs/guides/http.md"))
}

func TestMigrating(t *testing.T) {
	const mcpgo = "github.com/mark3labs/mcp-go"
	blocks := readPage(t, "docs/guides/migrating.md").blocks
	second := slices.IndexFunc(blocks, func(b block) bool { return strings.Contains(b.text, mcpgo) })
	t.Run("go-sdk", func(t *testing.T) {
		r := newReader(t)
		r.startModule()
		r.follow(page{blocks: blocks[:second]})
	})
	t.Run("mcp-go", func(t *testing.T) {
		r := newReader(t)
		r.startModule()
		// The reader is offline, so this downloads what the page's module will need.
		adapter := gocmd.Go{Dir: filepath.Join(r.checkout, "runtime/mcpgo"), Env: []string{"GOWORK=off"}}
		version, err := adapter.Run(t.Context(), "list", "-m", "-f", "{{.Version}}", mcpgo)
		if err != nil {
			t.Fatal(err)
		}
		online := gocmd.Go{Dir: r.dir, Env: adapter.Env}
		if _, err := online.Run(t.Context(), "get", "-t", mcpgo+"/server@"+version); err != nil {
			t.Fatal(err)
		}
		if _, err := adapter.Run(t.Context(), "mod", "tidy", "-diff"); err != nil {
			t.Fatal(err)
		}
		r.follow(page{blocks: blocks[second:]})
	})
}

func TestReadme(t *testing.T) {
	r := newReader(t)
	r.startModule()
	r.run("go mod edit -require "+self.Module+"@v0.0.0 -replace "+self.Module+"=$MCPGEN -tool "+self.Tool, "")
	r.follow(readPage(t, "README.md"))
}

// A reader follows a page offline, with a temporary working folder and home folder.
type reader struct {
	t        *testing.T
	checkout string
	dir      string
	env      []string
	place    string // FILE:LINE of the current block
}

func newReader(t *testing.T) *reader {
	t.Parallel()
	modcache.Fill(t)
	root, err := filepath.Abs(checkout)
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	env := append(os.Environ(), "HOME="+home, "USERPROFILE="+home, "GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "GOTOOLCHAIN=local",
		"TEST_TELEMETRY_DIR="+os.DevNull, // otherwise go starts a child process that writes to the home folder
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=reader", "GIT_COMMITTER_NAME=reader", "EMAIL=reader@example.com")
	// These would move with the home folder, and then nothing would be cached.
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOENV"} {
		value, err := gocmd.Go{}.Run(t.Context(), "env", name)
		if err != nil {
			t.Fatal(err)
		}
		env = append(env, name+"="+value)
	}
	return &reader{t: t, checkout: root, dir: t.TempDir(), env: env}
}

// startModule gives the reader a module that has go-sdk, and nothing of mcpgen.
// It copies this module's requirements, because they are in the module cache.
func (r *reader) startModule() {
	for _, name := range []string{"go.mod", "go.sum"} {
		r.save(name, readFile(r.t, filepath.Join(checkout, name)))
	}
	r.run("go mod edit -module example.com/backend -droptool "+self.Tool, "")
}

func (r *reader) follow(p page) {
	commands := 0
	for _, b := range p.blocks {
		r.place = b.place
		switch {
		case b.language == "console":
			steps := strings.Split("\n"+b.text, "\n$ ")
			if steps[0] != "" {
				r.t.Fatalf("%s: a console block begins with a command", r.place)
			}
			for _, step := range steps[1:] {
				command, output, _ := strings.Cut(step, "\n")
				r.run(command, output)
				commands++
			}
		case b.language != "go" && b.language != "json" && b.language != "diff":
		case b.file == "":
			r.t.Fatalf("%s: name the block's file, as in ```%s main.go", r.place, b.language)
		case b.language == "diff":
			r.edit(b.file, b.text)
		default:
			r.save(b.file, b.text)
		}
	}
	if commands == 0 {
		r.t.Error("the page has no console block")
	}
}

func (r *reader) save(name, text string) {
	path := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

func (r *reader) edit(name, diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		if line == "\n" { // editors trim the leading space of an empty context line
			line = " \n"
		}
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	text := readFile(r.t, filepath.Join(r.dir, name))
	if n := strings.Count(text, before); n != 1 {
		r.t.Fatalf("%s: %s has these lines %d times:\n%s", r.place, name, n, before)
	}
	r.save(name, strings.Replace(text, before, after, 1))
}

// run needs no shell, so that it works wherever Go does. $MCPGEN is the checkout.
func (r *reader) run(line, want string) {
	command, wantFailure := strings.CutSuffix(line, "# fails")
	words, err := shellwords.Split(command)
	if err != nil {
		r.t.Fatalf("%s: %v", r.place, err)
	}
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "$MCPGEN", r.checkout)
	}
	switch words[0] {
	case "cd":
		r.dir = filepath.Join(r.dir, words[1])
		return
	case "mcpgen": // stands for the program that `go install ./cmd/mcpgen` builds
		if words[0], err = (gocmd.Go{}).Run(r.t.Context(), "tool", "-n", "mcpgen"); err != nil {
			r.t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(r.t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	if (err != nil) != wantFailure {
		r.t.Fatalf("%s: $ %s\nended with error %v:\n%s", r.place, line, err, out)
	}
	if !shows(want, string(out)) {
		r.t.Errorf("%s: $ %s\nprints:\n%s\nThe page shows:\n%s", r.place, line, out, want)
	}
}

// shows reports whether a page's text is a command's output.
func shows(text, output string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(text)), `\.\.\.`, ".*")
	return regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.TrimSpace(output))
}

func TestOutputIsComparedWhole(t *testing.T) {
	const output = "ok  shop 0.2s\nPASS\n"
	for text, want := range map[string]bool{output: true, "ok  shop ...s\nPASS": true, "...\nPASS": true, "ok  shop 0.2s": false, "PASS": false, "": false} {
		if shows(text, output) != want {
			t.Errorf("%q: got %t", text, !want)
		}
	}
}
