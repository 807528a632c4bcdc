package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/generator/contract"
)

func shop() *Release {
	c := contract.New(contract.Server{Name: "Corner shop", Instructions: "Sells books, e.g. novels. Ask before you order."})
	c.Tools = []contract.Tool{{Name: "search", Description: "Finds books."}}
	c.Settings = []contract.Setting{{Name: "KEY", Required: true, Schema: json.RawMessage(`{"type":"string","writeOnly":true}`)}}
	return &Release{Contract: c, Version: "1.2.0", Repository: RepositoryOf("github.com/ada/shop/v2")}
}

func open(t *testing.T, p Platform, program string) (*zip.Reader, manifest) {
	t.Helper()
	file, err := shop().Bundle(p, []byte(program))
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(file.Data), int64(len(file.Data)))
	if err != nil {
		t.Fatal(err)
	}
	var m manifest
	text, _ := fs.ReadFile(archive, "manifest.json")
	if err := json.Unmarshal(text, &m); err != nil {
		t.Fatal(err)
	}
	return archive, m
}

func TestTheManifestDescribesTheBundle(t *testing.T) {
	for p, want := range map[Platform]string{{"linux", "arm64"}: "linux server/Corner-shop", {"windows", "amd64"}: "win32 server/Corner-shop.exe"} {
		archive, m := open(t, p, "program")
		if got := strings.Join(append(m.Compatibility.Platforms, m.Server.EntryPoint), " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if info, err := fs.Stat(archive, m.Server.EntryPoint); err != nil || info.Mode() != 0o755 {
			t.Errorf("the program is %v, %v", info, err)
		}
		got := fmt.Sprintln(m.Description, m.Author.Name, m.Tools, m.Server.Launch.Env)
		if want := "Sells books, e.g. novels. ada [{search Finds books.}] map[KEY:${user_config.KEY}]\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheProgramStartsWithoutItsExecuteBit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files there have no such bit")
	}
	archive, m := open(t, Platform{"linux", "amd64"}, "#!/bin/sh\necho started\n")
	dir := filepath.Join(t.TempDir(), `Ada's "$(extensions)"`)
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(filepath.Join(dir, m.Server.EntryPoint), 0o600); err != nil {
		t.Fatal(err)
	}
	var args []string
	for _, arg := range m.Server.Launch.Args {
		args = append(args, strings.ReplaceAll(arg, "${__dirname}", dir))
	}
	if out, err := exec.Command(m.Server.Launch.Command, args...).CombinedOutput(); string(out) != "started\n" {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestFormFields(t *testing.T) {
	for schema, want := range map[string]formField{
		`{"type":"integer","minimum":1,"maximum":9,"default":3}`:   {Type: "number", Min: "1", Max: "9", Default: []byte("3")},
		`{"type":"integer","default":9007199254740993}`:            {Type: "string", Default: []byte(`"9007199254740993"`)},
		`{"type":"boolean","default":false}`:                       {Type: "boolean", Default: []byte("false")},
		`{"type":"number","writeOnly":true,"default":1}`:           {Type: "string", Sensitive: true},
		`{"type":"string","default":"${HOME}/x"}`:                  {Type: "string"},
		`{"type":"string","description":"Tone.","enum":["a","b"]}`: {Type: "string", Description: "Tone. One of: a, b."},
		`{"type":"array","default":["a","b"]}`:                     {Type: "string", Description: "Separate items with commas.", Default: []byte(`"a,b"`)},
		`{"type":"array","default":["a,b"]}`:                       {Type: "string", Description: "Separate items with commas.", Default: []byte(`"[\"a,b\"]"`)},
		`{"type":"array","items":{"writeOnly":true}}`:              {Type: "string", Description: "Separate items with commas.", Sensitive: true},
	} {
		want.Title = "V"
		if got := describe(contract.Setting{Name: "V", Schema: []byte(schema)}).formField(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gave %+v, want %+v", schema, got, want)
		}
	}
}

func TestTheListingHasEachDigest(t *testing.T) {
	bundles := []File{{"a.mcpb", []byte("a")}, {"b.mcpb", []byte("b")}}
	file, err := shop().Listing(bundles)
	var s serverJSON
	if err != nil || json.Unmarshal(file.Data, &s) != nil || len(s.Packages) != len(bundles) {
		t.Fatalf("got %s, %v", file.Data, err)
	}
	for i, p := range s.Packages {
		if p.SHA256 != fmt.Sprintf("%x", sha256.Sum256(bundles[i].Data)) || p.URL != "https://github.com/ada/shop/releases/download/v1.2.0/"+bundles[i].Name {
			t.Errorf("package %d is %+v", i, p)
		}
	}

	dir := t.TempDir()
	for _, files := range [][]File{append(bundles, file), bundles} {
		err := Write(dir, files)
		if entries, _ := os.ReadDir(dir); err != nil || len(entries) != len(files) {
			t.Errorf("after writing %d files, the folder has %v, %v", len(files), entries, err)
		}
	}
}

func TestAnAbbreviationDoesNotEndTheDescription(t *testing.T) {
	r := shop()
	for _, first := range []string{"Searches trackers, e.g. Jira.", "Reads the U.S. Census.", "Buy now!"} {
		r.Contract.Server.Instructions = first + " Use it with care."
		if got := r.description(); got != first {
			t.Errorf("got %q, want %q", got, first)
		}
	}
}

func TestALongDescriptionIsCutAfterAWord(t *testing.T) {
	r := shop()
	r.Contract.Server.Instructions = strings.Repeat("größe ", 40)
	if got, want := r.description(), strings.Repeat("größe ", 15)+"größe…"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepositories(t *testing.T) {
	for text, want := range map[string]string{
		"HTTPS://www.GitHub.com/ada/shop.go/":   "https://github.com/ada/shop.go/releases/download/v1.2.0/",
		"git@gitlab.com:ada/books/shop.git":     "https://gitlab.com/ada/books/shop/-/releases/v1.2.0/downloads/",
		"https://github.com/ada/shop/tree/main": "",
		"https://gitlab.com/ada/shop/-/tree/x":  "",
		"https://example.com/ada/shop":          "",
	} {
		r, got := shop(), ""
		if r.Repository, _ = ParseRepository(" " + text + "\r"); r.Repository != nil {
			got = r.Downloads()
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestWhatTheRegistryWouldRefuse(t *testing.T) {
	for want, change := range map[string]func(*Release){
		`refuse the name "shop"`:  func(r *Release) { r.RegistryName = "shop" },
		`under the tag "mcp/v1"`:  func(r *Release) { r.Tag = "mcp/v1" },
		"allows 100 characters":   func(r *Release) { r.Description = strings.Repeat("a", 101) },
		"for projects on GitLab":  func(r *Release) { r.Repository.site = "gitlab" },
		"also needs --repository": func(r *Release) { r.Repository, r.Tag = nil, "v1" },
	} {
		r := shop()
		change(r)
		if err := r.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
