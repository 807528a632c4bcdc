package load

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/gocmd"
)

func TestOnlyANewerGoIsRefused(t *testing.T) {
	for _, release := range []string{"go1.25.3", "go1.26.9", "go1.26.1 X:jsonv2"} {
		if err := checkGoVersion("go1.26.0", release); err != nil {
			t.Errorf("%s: %v", release, err)
		}
	}
	for _, release := range []string{"go1.27rc1", "go1.27.0-custom"} {
		if err := checkGoVersion("go1.26.0", release); err == nil || !strings.Contains(err.Error(), "cannot load packages with go1.27; run it as `go tool mcpgen`") {
			t.Errorf("%s: got %v", release, err)
		}
	}
}

func TestLargeImportIsParsedOnlyAfterItChanges(t *testing.T) {
	t.Setenv("GOWORK", "off")
	dir := t.TempDir()
	write := func(name, text string) {
		t.Helper()
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(wantFields string, wantParsed bool) {
		t.Helper()
		p, err := Load(t.Context(), Config{Dir: dir, Patterns: []string{"."}, Output: "mcp_gen.go"})
		if err != nil {
			t.Fatal(err)
		}
		store := p.listed["example.com/shop/store"]
		fields := p.Packages[0].Types.Scope().Lookup("In").Type().Underlying().String()
		if parsed := store.files != nil; fields != wantFields || parsed != wantParsed {
			t.Errorf("got %s and parsed=%t, want %s and %t", fields, parsed, wantFields, wantParsed)
		}
		if store.files != nil && store.Export != "" {
			t.Error("the package was compiled too")
		}
	}
	write("go.mod", "module example.com/shop\n\ngo 1.26.0\n")
	write("shop.go", "package shop\n\nimport \"example.com/shop/store\"\n\n//mcp:server shop\ntype In store.Row\n")
	write("store/large.go", "package store\n\n//"+strings.Repeat("x", largeSource))
	write("store/store.go", "package store\n\ntype Row struct{ A int }\n")
	expect("struct{A int}", true)

	if _, err := (gocmd.Go{Dir: dir}).Run(t.Context(), "build", "./store"); err != nil {
		t.Fatal(err)
	}
	expect("struct{A int}", false)

	write("store/store.go", "package store\n\ntype Row struct{ B int }\n")
	expect("struct{B int}", true)

	write("store/store.go", "package store\n\nimport _ \"example.com/gone\"\n\ntype Row struct{ C int }\n")
	expect("struct{C int}", true)
}

func TestPlatformOf(t *testing.T) {
	for name, want := range map[string][]string{
		"linux.go": nil, "order_tools.go": nil, "open_unix.go": nil,
		"open_linux.go": {"linux"}, "a_b_arm64_test.go": {"arm64"}, "a_windows_amd64.go": {"windows", "amd64"},
	} {
		if got := platformOf(name); !slices.Equal(got, want) {
			t.Errorf("platformOf(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestCanImport(t *testing.T) {
	pkg := Package{Path: "example.com/shop/tools"}
	for path, want := range map[string]bool{
		"example.com/shop/internal": true, "example.com/shop/tools/internal/a": true, "example.com/internals": true,
		"example.com/sh/internal/a": false, "example.com/shop/internal/a/internal/b": false, "internal/abi": false,
	} {
		if got := pkg.CanImport(path); got != want {
			t.Errorf("CanImport(%q) = %t", path, got)
		}
	}
}
