package target

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"
)

// mcpgen dev must see the save that fixes an included package, although no generated code imports it until then.
func TestSourcesFollowIncludes(t *testing.T) {
	t.Setenv("GOWORK", "off")
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":           {Data: []byte("module example.com/shop\n\ngo 1.26.0\n")},
		"main.go":          {Data: []byte("//mcp:include ./hr prefix=hr_\r\n//mcp:include ./later\r\npackage main\r\n")},
		"hr/hr.go":         {Data: []byte("//mcp:include example.com/shop/pay\npackage hr\n")},
		"pay/pay.go":       {Data: []byte("//mcp:include ../hr\npackage pay\n\nimport _ \"example.com/shop/store\"\n")},
		"store/store.go":   {Data: []byte("package store\n")},
		"unused/unused.go": {Data: []byte("package unused\n")},
	})
	if err != nil {
		t.Fatal(err)
	}
	sources, err := (&Target{Name: dir}).Sources(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, s := range sources {
		if s.DepOnly {
			got = append(got, s.ImportPath)
		}
	}
	slices.Sort(got)
	if want := []string{"example.com/shop/hr", "example.com/shop/later", "example.com/shop/pay", "example.com/shop/store"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
