package generator_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/modfile"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/gocmd"
	"github.com/mcpgen/mcpgen/internal/modcache"
)

// TestScripts runs the scenarios in testdata/script. Each is the module
// example.com/shop, which uses this checkout, and has these commands:
//
//	diagnose [ARGS]    generate, and expect just the diagnostics that the source marks
//	generate [ARGS]    generate, and expect none; after !, expect failure and print it
//	serve [PACKAGE]    build and start a server, with a main.go if there is none
//	call TOOL [JSON]   print a result's text; after !, expect an error result
//	read URI           print a resource
//	prompt NAME [K=V]  print a prompt
//	complete OWNER K=V print the suggestions for the first argument, given the others
//	listed             expect the server's lists to equal the contract
//	contract [DIR]     print the contract on one line
//	crlf FILE...       give files CRLF line endings and a byte order mark
//	examples FILE      make each example call in a Markdown reference, and print how many
//
// ARGS are [-tags LIST] [PACKAGES]. A line "^ part of the message [rule]" marks
// a diagnostic on the line above, and is not part of the file.
func TestScripts(t *testing.T) {
	command := func(run func(*scenario, bool, []string)) func(*testscript.TestScript, bool, []string) {
		return func(ts *testscript.TestScript, neg bool, args []string) {
			s := ts.Value(scenarioKey{}).(*scenario)
			s.TestScript = ts
			run(s, neg, args)
		}
	}
	modcache.Fill(t)
	// The generator runs in the test's own process, so it uses these variables.
	t.Setenv("GOFLAGS", "-buildvcs=false")
	t.Setenv("GOWORK", "")
	t.Setenv("GOPROXY", "off")
	goEnv, err := gocmd.Go{}.Run(t.Context(), "env", "CGO_ENABLED", "GOCACHE", "GOMODCACHE")
	if err != nil {
		t.Fatal(err)
	}
	cgo, caches, _ := strings.Cut(goEnv, "\n")
	buildCache, moduleCache, _ := strings.Cut(caches, "\n")
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			s := &scenario{ctx: t.Context(), root: env.WorkDir}
			env.Values[scenarioKey{}] = s
			env.Vars = append(env.Vars, "CGO_ENABLED="+cgo, "GOCACHE="+buildCache, "GOMODCACHE="+moduleCache, "GOPROXY=off", "GOFLAGS=-buildvcs=false")
			return errors.Join(writeModule(env.WorkDir), filepath.WalkDir(env.WorkDir, s.takeMarks))
		},
		Condition: func(name string) (bool, error) {
			if name != "cgo" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return cgo == "1", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"diagnose": command((*scenario).diagnose),
			"generate": command((*scenario).generate),
			"serve":    command((*scenario).serve),
			"call":     command((*scenario).call),
			"read":     command((*scenario).read),
			"prompt":   command((*scenario).prompt),
			"complete": command((*scenario).complete),
			"listed":   command((*scenario).listed),
			"contract": command((*scenario).contract),
			"crlf":     command((*scenario).crlf),
			"repeat":   command((*scenario).repeat),
			"examples": command((*scenario).examples),
		},
	})
}

type scenarioKey struct{}

type scenario struct {
	*testscript.TestScript
	ctx     context.Context
	root    string
	marks   []generator.Diagnostic
	session *mcp.ClientSession
}

// repeat FILE TEXT COUNT writes a large file.
func (s *scenario) repeat(_ bool, args []string) {
	count, err := strconv.Atoi(args[2])
	s.Check(err)
	s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(strings.Repeat(args[1], count)), 0o600))
}

// writeModule gives dir this module's requirements, all of which are in the
// module cache, unless the scenario has a go.mod of its own.
func writeModule(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
		return nil
	}
	checkout, err := filepath.Abs("..")
	text, modErr := os.ReadFile("../go.mod")
	sums, sumErr := os.ReadFile("../go.sum")
	if err := errors.Join(err, modErr, sumErr); err != nil {
		return err
	}
	path := modfile.ModulePath(text)
	mod := strings.Replace(string(text), path, "example.com/shop", 1) +
		fmt.Sprintf("\nrequire %[1]s v0.0.0\n\nreplace %[1]s => %[2]q\n", path, checkout)
	return errors.Join(os.WriteFile(filepath.Join(dir, "go.mod"), []byte(mod), 0o666), os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o666))
}

var mark = regexp.MustCompile(`^\s*\^ (.*) \[([a-z-]+)\]\s*$`)

func (s *scenario) takeMarks(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.IsDir() {
		return err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var kept []string
	for line := range strings.Lines(string(text)) {
		if m := mark.FindStringSubmatch(line); m != nil {
			d := generator.Diagnostic{Message: m[1], Rule: m[2]}
			d.Pos.Filename, d.Pos.Line = path, len(kept)
			s.marks = append(s.marks, d)
		} else {
			kept = append(kept, line)
		}
	}
	return os.WriteFile(path, []byte(strings.Join(kept, "")), 0o666)
}

// run generates and writes, and prints the diagnostics.
func (s *scenario) run(args []string) (*generator.Result, error) {
	flags := flag.NewFlagSet("generate", flag.ContinueOnError)
	tags := flags.String("tags", "", "build tags")
	s.Check(flags.Parse(args))
	cfg := generator.Config{Dir: s.MkAbs("."), Tags: strings.Fields(strings.ReplaceAll(*tags, ",", " "))}
	result, err := generator.Generate(s.ctx, cfg, flags.Args()...)
	if err != nil {
		return nil, err
	}
	_, err = result.Write(s.ctx)
	for _, d := range result.Diagnostics {
		fmt.Fprintln(s.Stdout(), strings.TrimPrefix(d.String(), s.root+string(filepath.Separator)))
	}
	return result, err
}

func (s *scenario) generate(neg bool, args []string) {
	switch result, err := s.run(args); {
	case err != nil && neg:
		fmt.Fprintln(s.Stderr(), err)
	case err != nil:
		s.Fatalf("%v", err)
	case neg && !result.Failed():
		s.Fatalf("generation did not fail")
	case !neg && result.Diagnostics != nil:
		s.Fatalf("unexpected diagnostics")
	}
}

func (s *scenario) diagnose(_ bool, args []string) {
	result, err := s.run(args)
	s.Check(err)
	var faults []string
	found := result.Diagnostics
	for _, want := range s.marks {
		i := slices.IndexFunc(found, func(d generator.Diagnostic) bool {
			return d.Pos.Filename == want.Pos.Filename && d.Pos.Line == want.Pos.Line && d.Rule == want.Rule && strings.Contains(d.Message, want.Message)
		})
		if i < 0 {
			faults = append(faults, "missing: "+want.String())
		} else {
			found = slices.Delete(found, i, i+1)
		}
	}
	for _, d := range found {
		faults = append(faults, "unexpected: "+d.String())
	}
	if faults != nil || s.marks == nil {
		s.Fatalf("the diagnostics are not the %d marked:\n%s", len(s.marks), strings.Join(faults, "\n"))
	}
}

const defaultMain = `package main

import (
	"context"

	mcpruntime "github.com/mcpgen/mcpgen/runtime"
)

func main() { _ = mcpruntime.NewServer(MCPService()).Run(context.Background(), "") }
`

func (s *scenario) serve(_ bool, args []string) {
	dir := s.MkAbs(filepath.Join(args...))
	if _, err := os.Stat(filepath.Join(dir, "main.go")); err != nil {
		s.Check(os.WriteFile(filepath.Join(dir, "main.go"), []byte(defaultMain), 0o666))
	}
	binary := filepath.Join(dir, "server.exe")
	s.Check(s.Exec("go", "build", "-C", dir, "-ldflags=-s -w", "-o", binary))
	client := mcp.NewClient(&mcp.Implementation{Name: "scenario", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: echoingUser})
	session, err := client.Connect(s.ctx, &mcp.CommandTransport{Command: exec.Command(binary)}, nil)
	s.Check(err)
	s.session = session
	s.Defer(func() { _ = session.Close() })
}

func (s *scenario) call(neg bool, args []string) {
	args = append(args, "{}")
	result, err := s.session.CallTool(s.ctx, &mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(args[1])})
	s.Check(err)
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			fmt.Fprintln(s.Stdout(), text.Text)
		} else {
			fmt.Fprintf(s.Stdout(), "%T\n", block)
		}
	}
	if result.IsError != neg {
		s.Fatalf("isError is %t", result.IsError)
	}
}

func (s *scenario) contract(_ bool, args []string) {
	out := json.NewEncoder(s.Stdout())
	out.SetEscapeHTML(false)
	s.Check(out.Encode(json.RawMessage(s.ReadFile(filepath.Join(append(args, "mcp_contract.json")...)))))
}

func (s *scenario) crlf(_ bool, files []string) {
	for _, file := range files {
		s.Check(os.WriteFile(s.MkAbs(file), []byte("\ufeff"+strings.ReplaceAll(s.ReadFile(file), "\n", "\r\n")), 0o666))
	}
}
