package hosts

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var codex = must(Find("codex"))

// editTOML returns what a change makes of a text, as a file with LF and as one with a byte order mark and CRLF.
func editTOML(t *testing.T, text string, change func(*Config) error) (string, error) {
	t.Helper()
	onWindows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	path := filepath.Join(t.TempDir(), "config.toml")
	edited := func(text string) (string, error) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		err := editFor(codex, path, change)
		return string(must(os.ReadFile(path))), err
	}
	got, err := edited(text)
	if other, _ := edited(onWindows(text)); strings.Contains(text, "\n") && other != onWindows(got) {
		t.Errorf("with CRLF and a byte order mark, got %q, want %q", other, onWindows(got))
	}
	return got, err
}

func addToCodex(header http.Header) func(*Config) error {
	return func(c *Config) error { return c.Add(must(codex.URL("shop", "http://a/", header))) }
}

func TestAddingATableAndRemovingItRestoresTheText(t *testing.T) {
	const shop = "[mcp_servers.shop]\nurl = \"http://a/\""
	for _, text := range []string{
		"",
		"model = 'x' # no line break follows",
		"# [mcp_servers.shop]\n\n\n",
		"notes = \"\"\"\n[mcp_servers.shop]\nurl = \\\"\"\" \"\"\"\"\nmore = '''\n[mcp_servers.shop]'''\n",
		"when = 1979-05-27 07:32:00\nlist = [\n  [1], # ]\n  {mcp_servers = '['},\n]\n[[hooks]]\nx = nan\n",
		"mcp_servers.a.command = 'a'\n",
		"[ mcp_servers ]\na = { command = 'a' }\n\"shop.old\".command = 'b'\n[tui]\n",
	} {
		want := shop + "\n"
		if body, ends := strings.CutSuffix(text, "\n"); ends {
			want = body + "\n\n" + want
		} else if text != "" {
			want = text + "\n\n" + shop
		}
		got := text
		for _, step := range []struct {
			change func(*Config) error
			want   string
		}{{addToCodex(nil), want}, {addToCodex(nil), want}, {removeShop, text}} {
			var err error
			if got, err = editTOML(t, got, step.change); err != nil || got != step.want {
				t.Fatalf("got %q, %v; want %q", got, err, step.want)
			}
		}
	}
}

func TestUpdatingAndRemovingAnEntryInEachLayout(t *testing.T) {
	for _, test := range []struct{ text, updated, removed string }{
		{
			"[mcp_servers.shop] # ours\n  url = 'http://a/' # why\n\n# Next.\n[b]\n",
			"[mcp_servers.shop] # ours\n  url = 'http://a/' # why\n  env_http_headers.X-Key = \"KEY\"\n\n# Next.\n[b]\n",
			"# ours\n  # why\n\n# Next.\n[b]\n",
		},
		{
			"[mcp_servers.'shop']\nurl = 'http://a/'\n[b]\n[mcp_servers.shop.env_http_headers]\nx-key = 'OLD' # why\n",
			"[mcp_servers.'shop']\nurl = 'http://a/'\n[b]\n[mcp_servers.shop.env_http_headers]\nx-key = \"KEY\" # why\n",
			"[b]\n# why\n",
		},
		{
			"[mcp_servers.shop.env_http_headers]\nA = 'A'\n[mcp_servers.shop]\nurl = 'http://a/'\n",
			"[mcp_servers.shop.env_http_headers]\nA = 'A'\nX-Key = \"KEY\"\n[mcp_servers.shop]\nurl = 'http://a/'\n",
			"",
		},
		{
			"[mcp_servers]\nshop.url = 'http://a/'\nb.url = 'b'\n",
			"[mcp_servers]\nshop.url = 'http://a/'\nshop.env_http_headers.X-Key = \"KEY\"\nb.url = 'b'\n",
			"[mcp_servers]\nb.url = 'b'\n",
		},
		{
			"[mcp_servers]\nshop = { url = 'http://a/', env_http_headers = {} }\n",
			"[mcp_servers]\nshop = { url = 'http://a/', env_http_headers = { X-Key = \"KEY\" } }\n",
			"[mcp_servers]\n",
		},
		{
			"mcp_servers = { a = {}, shop = { url = 'http://a/' } }\n",
			"mcp_servers = { a = {}, shop = { env_http_headers.X-Key = \"KEY\", url = 'http://a/' } }\n",
			"mcp_servers = { a = {} }\n",
		},
		{
			"mcp_servers = { a = {} }\n",
			"mcp_servers = { shop.env_http_headers.X-Key = \"KEY\", shop.url = \"http://a/\", a = {} }\n",
			"mcp_servers = { a = {} }\n",
		},
	} {
		got, err := editTOML(t, test.text, addToCodex(http.Header{"X-Key": {"${KEY}"}}))
		if err != nil || got != test.updated {
			t.Errorf("got %q, %v; want %q", got, err, test.updated)
		}
		if got, err = editTOML(t, got, removeShop); err != nil || got != test.removed {
			t.Errorf("got %q, %v; want %q", got, err, test.removed)
		}
	}
}

func TestTOMLFilesThatAreLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\n[mcp_servers\nb = 1":             "not TOML: line",
		"[mcp_servers.a]\n[mcp_servers.a]":       "not TOML: line 2",
		"mcp_servers = 1":                        "mcp_servers must be a table",
		"[[mcp_servers]]":                        "mcp_servers must be a table",
		"[mcp_servers.shop]\ncommand = 'other'":  "another server named",
		strings.Repeat("a.", 100_000) + "a = 1":  "nested more than 32 deep",
		"a = " + strings.Repeat("{a = ", 10_000): "nested more than 32 deep",
	} {
		if got, err := editTOML(t, text, addToCodex(nil)); err == nil || !strings.Contains(err.Error(), want) || got != text {
			t.Errorf("%.40q: got %v, want %q and no change", text, err, want)
		}
	}
}

func TestTextStaysTextInTOML(t *testing.T) {
	command := []string{`C:\new\shop.exe`, "a\"b'c", "one\n[two]", "\x7f\u2028é", "#"}
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := editFor(codex, path, func(c *Config) error { return c.Add(must(codex.Command("my.shop", command...))) }); err != nil {
		t.Fatal(err)
	}
	if got := must(Servers(path))[0]; got.Name != "my.shop" || !slices.Equal(got.Command, command) {
		t.Errorf("got %+v", got)
	}
}
