package hosts

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var cursor = must(Find("cursor"))

func edit(path string, change func(*Config) error) error { return editFor(cursor, path, change) }

func editFor(host Host, path string, change func(*Config) error) error {
	c, err := host.Open(path)
	if err == nil {
		err = change(c)
	}
	if err == nil {
		_, err = c.Save()
	}
	return err
}

func addShop(c *Config) error    { return c.Add(must(cursor.URL("shop", "http://localhost/mcp", nil))) }
func removeShop(c *Config) error { return c.Remove("shop") }

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mcp.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAddingKeepsTheLayoutAndRemovingRestoresIt(t *testing.T) {
	const shop = "\t\t\"shop\": {\n\t\t\t\"url\": \"http://localhost/mcp\"\n\t\t}"
	for members, want := range map[string]string{
		"":                                      "\n" + shop + "\n\t",
		"\n\t\t\"a\": {}\n\t":                   "\n\t\t\"a\": {},\n" + shop + "\n\t",
		"\n\t\t\"a\": {},\n\t":                  "\n\t\t\"a\": {},\n" + shop + ",\n\t",
		"\n\t\t\"a\": {} // é, }\n\t":           "\n\t\t\"a\": {}, // é, }\n" + shop + "\n\t",
		"\n\t\t\"a\": {} /* , */ ,\n\t":         "\n\t\t\"a\": {} /* , */ ,\n" + shop + ",\n\t",
		"\n\t\t// \"shop\": {}\n\t":             "\n\t\t// \"shop\": {}\n" + shop + "\n\t",
		"\n\t\t\"a\": {\"n\": 1.0e400}\n\n\n\t": "\n\t\t\"a\": {\"n\": 1.0e400},\n" + shop + "\n\n\n\t",
	} {
		for _, saved := range []func(string) string{
			func(s string) string { return s },
			func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		} {
			whole := func(members string) string { return saved("{\n\t\"mcpServers\": {" + members + "}\n} // end") }
			path := write(t, whole(members))
			for _, step := range []struct {
				change func(*Config) error
				want   string
			}{{addShop, want}, {addShop, want}, {removeShop, members}} {
				if err := edit(path, step.change); err != nil {
					t.Fatal(err)
				}
				if got := string(must(os.ReadFile(path))); got != whole(step.want) {
					t.Errorf("got %q, want %q", got, whole(step.want))
				}
			}
		}
	}
}

func TestRemovingFromAnyPlace(t *testing.T) {
	for before, want := range map[string]string{
		`"shop":{},"b":1`:                         `"b":1`,
		`"a":1,"shop":{},"b":1`:                   `"a":1,"b":1`,
		`"a":1,"shop":{}`:                         `"a":1`,
		"\"a\":1, // a\n\"shop\":{}":              "\"a\":1 // a\n",
		"\n// kept\n\"shop\":{}, // too\n\"b\":1": "\n// kept\n // too\n\"b\":1",
	} {
		path := write(t, `{"mcpServers":{`+before+`}}`)
		if err := edit(path, removeShop); err != nil {
			t.Fatal(err)
		}
		if got := string(must(os.ReadFile(path))); got != `{"mcpServers":{`+want+`}}` {
			t.Errorf("from %q: got %q, want %q inside", before, got, want)
		}
	}
}

func TestFilesThatAreLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{"mcpServers": {`:                     "not JSON: line",
		strings.Repeat("[", maxFileSize):       "more than 20000 objects and arrays",
		`[]`:                                   "the whole must be an object",
		`{"mcpServers": []}`:                   `"mcpServers" must be an object`,
		`{"mcpServers": {}, "mcpServers": {}}`: "stands twice",
		`{"mcpServers": {"shop": 1}}`:          "another server named",
		"\xff\xfe{\x00}\x00":                   "save it as UTF-8",
		strings.Repeat("[", maxFileSize+1):     "larger than 1 MiB",
	} {
		path := write(t, text)
		if err := edit(path, addShop); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
		if string(must(os.ReadFile(path))) != text {
			t.Errorf("%.40q was changed", text)
		}
	}
}

func TestLinkAndModeSurvive(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges there, and files have no mode")
	}
	path := write(t, "{}")
	link := filepath.Join(t.TempDir(), "link.json")
	if err := os.Symlink(path, link); err != nil {
		t.Fatal(err)
	}
	if err := edit(link, addShop); err != nil {
		t.Fatal(err)
	}
	if must(os.Readlink(link)) != path || must(os.Stat(path)).Mode() != 0o600 || must(Servers(path))[0].Name != "shop" {
		t.Error("the link, the mode or the entry was lost")
	}
}

func TestAnotherProgramsChangeIsKept(t *testing.T) {
	path := write(t, "{}")
	err := edit(path, func(c *Config) error {
		if err := os.WriteFile(path, []byte(`{"theme": 1}`), 0o600); err != nil {
			return err
		}
		return addShop(c)
	})
	if err == nil || !strings.Contains(err.Error(), "has just changed it") {
		t.Errorf("got %v", err)
	}
}

func TestSecretsInAProjectFile(t *testing.T) {
	for target, refused := range map[string]bool{
		"https://a.example/mcp?toolsets=all":                     false,
		"https://a.example/mcp?key=${KEY}":                       false,
		"https://a.example/mcp?apiKey=abc":                       true,
		"https://a.example/s/Zm9vYmFy0aGVsbG8xMjM0NTY3/mcp":      true,
		"server --db shop.db --token ${TOKEN} --auth --readonly": false,
		"server --api-key=abc":                                   true,
		"remote --header X-Api-Key:abc":                          true,
		"remote --header X-Api-Key:${KEY}":                       false,
		`server --config {"apiKey":"abc"}`:                       true,
		`server --config {"apiKey":"${KEY}"}`:                    false,
		"server --password abc":                                  true,
		"docker run -e API_TOKEN=abc image":                      true,
		"server postgres://me:abc@db/shop":                       true,
		"server postgres://me:${PASSWORD}@db/shop":               false,
	} {
		_, err := cursor.Command("shop", strings.Fields(target)...)
		if strings.HasPrefix(target, "https:") {
			_, err = cursor.URL("shop", target, nil)
		}
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "looks like a secret") {
			t.Errorf("%s: got %v", target, err)
		}
	}
}

func TestReferencesAreFilledIn(t *testing.T) {
	t.Setenv("SET", "${SET}")
	project := t.TempDir()
	s := must(newExpander(filepath.Join(project, ".vscode", "mcp.json"), "servers")).server("shop", fileEntry{
		Command: words{"${workspaceFolder}"}, Args: []string{"${SET}", "${env:SET}", "${NOT_SET_ANYWHERE:-x}", "$SET"}, Cwd: "sub",
	})
	if got, want := strings.Join(s.Command, " "), project+" ${SET} ${SET} x $SET"; s.Err != nil || got != want || s.Dir != filepath.Join(project, "sub") {
		t.Errorf("got %+v, want the command %s", s, want)
	}
}

func TestEachHostsFileIsReadAsThatHostReadsIt(t *testing.T) {
	t.Setenv("SET", "x")
	for name, test := range map[string]struct{ text, want string }{
		".codex/config.toml": {`
			[mcp_servers]
			z = { command = "z", args = ["${SET}"], env = { N = "1" }, cwd = "sub" }
			off = { command = "off", enabled = false }
			[mcp_servers.a]
			url = "http://a/"
			bearer_token_env_var = "SET"
			http_headers = { x-plain = "$SET" }
			env_http_headers = { X-Set = "SET", X-Unset = "NOT_SET_ANYWHERE" }`,
			"[{z <nil> [z ${SET}] [N=1] PROJECT/sub  []} {a <nil> [] []  http://a/ [Authorization: Bearer x X-Plain: $SET X-Set: x]}]",
		},
		".gemini/settings.json": {`{"mcp": {"allowed": ["a"]}, "mcpServers": {
			"z": {"command": "z", "args": ["$SET", "${SET}", "$NOT_SET_ANYWHERE"]}, "a": {"httpUrl": "http://a/"}}}`,
			"[{z <nil> [z x x $NOT_SET_ANYWHERE] [] PROJECT  []} {a <nil> [] []  http://a/ []}]",
		},
		"opencode.json": {`{"mcp": {
			"z": {"type": "local", "command": ["z", "{env:SET}", "${SET}"], "environment": {"N": "{file:key}"}},
			"off": {"enabled": false}}}`,
			"[{z <nil> [z x ${SET}] [N=secret] PROJECT  []}]",
		},
	} {
		project := t.TempDir()
		files := fstest.MapFS{name: {Data: []byte(test.text)}, "key": {Data: []byte("secret\r\n")}}
		if err := os.CopyFS(project, files); err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(must(Servers(filepath.Join(project, name))))
		if got = filepath.ToSlash(strings.ReplaceAll(got, project, "PROJECT")); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, test.want)
		}
	}
}

func TestAReferenceWorksInTheHostOrIsRefused(t *testing.T) {
	for _, test := range []struct{ host, argument, want string }{
		{"opencode", "${DB}", "{env:DB}"},
		{"gemini", "${env:DB}", "${DB}"},
		{"claude-code", "${DB:-shop.db}", "${DB:-shop.db}"},
		{"vscode", "${workspaceFolder}/${DB}", "${workspaceFolder}/${env:DB}"},
		{"claude-desktop", "${TOK}", "claude-desktop does not fill in ${TOK}; write the value itself"},
		{"codex", "${TOK}", "codex does not fill in ${TOK}; give a secret with --header"},
		{"vscode", "${input:db}", "${input:db} does not work in an entry for vscode"},
		{"opencode", "${DB:-shop.db}", "${DB:-shop.db} does not work in an entry for opencode"},
		{"gemini", "${userHome}", "${userHome} does not work in an entry for gemini"},
	} {
		e, err := must(Find(test.host)).Command("shop", "shop", test.argument)
		if err == nil && e.command[1] != test.want || err != nil && (!strings.HasPrefix(err.Error(), test.want) || !strings.Contains(test.want, " ")) {
			t.Errorf("%s %s: got %v, %v; want %s", test.host, test.argument, e, err, test.want)
		}
	}
}

func TestTheHostCanReadWhatIsSaved(t *testing.T) {
	for _, test := range []struct{ host, text, wantStart, wantErr string }{
		{"claude-desktop", "\ufeff{}", "{", ""},
		{"gemini", "\ufeff{/* a, b, */ // c,\n}", "{/* a, b, */ // c,\n", ""},
		{"claude-code", "\ufeff{\"a\": \"//,}\"}", "\ufeff{", ""},
		{"claude-desktop", "{\n// why\n}", "{\n// why\n}", "line 2: the host cannot read a file with a comment"},
		{"claude-code", "{\"a\": [1,]}", "{\"a\": [1,]}", "line 1: the host cannot read a file with a trailing comma"},
		{"gemini", "{ // why\n\"a\": 1, /**/}", "{ // why\n\"a\": 1, /**/}", "line 2: the host cannot read a file with a trailing comma"},
	} {
		host, path := must(Find(test.host)), write(t, test.text)
		err := editFor(host, path, func(c *Config) error { return c.Add(must(host.Command("shop", "shop"))) })
		got := string(must(os.ReadFile(path)))
		if (err == nil) != (test.wantErr == "") || !strings.Contains(fmt.Sprint(err), test.wantErr) || !strings.HasPrefix(got, test.wantStart) {
			t.Errorf("%s, %q: got %q, %v", test.host, test.text, got, err)
		}
	}
}

func TestANewBuildKeepsTheArgumentsInOpencodesCommand(t *testing.T) {
	opencode, path := must(Find("opencode")), write(t, `{"mcp":{"shop":{"command":["/ada/.mcpgen/servers/shop-00000000-12345678","-v"]}}}`)
	const program = "/bob/.mcpgen/servers/shop-11111111-12345678"
	err := editFor(opencode, path, func(c *Config) error { return c.Add(must(opencode.Command("shop", program))) })
	if got := must(Servers(path))[0].Command; err != nil || !slices.Equal(got, []string{program, "-v"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOneLineStaysOneLine(t *testing.T) {
	path := write(t, `{"mcpServers":{"a":{},}}`)
	if err := edit(path, addShop); err != nil {
		t.Fatal(err)
	}
	if got, want := string(must(os.ReadFile(path))), `{"mcpServers":{"a":{},"shop":{"url":"http://localhost/mcp"},}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABuildReplacesOnlyOneOfTheSamePackage(t *testing.T) {
	for name, shared := range map[string]bool{"cursor": true, "windsurf": false} {
		host := must(Find(name))
		c := host.Blank("mcp.json")
		add := func(importPath, dir string) error {
			return c.Add(must(host.Command("shop", must(c.Program("shop", importPath, dir)))))
		}
		if err := add("example.com/shop", "/a"); err != nil {
			t.Fatal(err)
		}
		if err := add("example.com/shop", "/b"); (err == nil) != shared {
			t.Errorf("%s, from another folder: got %v", name, err)
		}
		if err := add("example.com/till", "/c"); err == nil || !strings.Contains(err.Error(), "another server named") {
			t.Errorf("%s, another package: got %v", name, err)
		}
	}
}

func TestAnEntryWithGeminisOlderKeyGetsNoSecondURL(t *testing.T) {
	const text = `{"mcpServers": {"shop": {"httpUrl": "http://localhost/mcp"}}}`
	path := write(t, text)
	if err := editFor(must(Find("gemini")), path, addShop); err != nil {
		t.Fatal(err)
	}
	if got := string(must(os.ReadFile(path))); got != text {
		t.Errorf("got %s", got)
	}
}

func TestTheUserIsToldOfAnEntryThatIsTurnedOff(t *testing.T) {
	for setting, isOff := range map[string]bool{`"enabled": false`: true, `"disabled": true`: true, `"enabled": true`: false} {
		e := must(cursor.URL("shop", "http://localhost/mcp", nil))
		path := write(t, `{"mcpServers": {"shop": {"url": "http://localhost/mcp", `+setting+`}}}`)
		if err := edit(path, func(c *Config) error { return c.Add(e) }); err != nil {
			t.Fatal(err)
		}
		if strings.Contains(strings.Join(e.Notes, ""), "shop is turned off") != isOff {
			t.Errorf("with %s, the notes are %q", setting, e.Notes)
		}
	}
}

func TestGeminisOtherSettingsAreNotServers(t *testing.T) {
	path := filepath.Join(t.TempDir(), ".gemini", "settings.json")
	if err := os.CopyFS(filepath.Dir(path), fstest.MapFS{"settings.json": {Data: []byte(`{"mcp": {"allowed": ["shop"]}}`)}}); err != nil {
		t.Fatal(err)
	}
	if servers, err := Servers(path); err == nil || !strings.Contains(err.Error(), "it has no enabled server") {
		t.Errorf("got %v, %v", servers, err)
	}
}
