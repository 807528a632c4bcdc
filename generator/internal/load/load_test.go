package load

import (
	"slices"
	"strings"
	"testing"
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
