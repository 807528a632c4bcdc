package target

import (
	"context"
	"encoding/json"
	"fmt"
	"go/build"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/module"

	"github.com/mcpgen/mcpgen/generator"
	"github.com/mcpgen/mcpgen/internal/self"
)

// Source is a package that the user can edit, as `go list` describes it.
type Source struct {
	ImportPath, Name, Dir string
	DepOnly               bool // it is imported, not named
	GoFiles, CgoFiles     []string
	EmbedPatterns         []string
	Module                struct {
		Path, Dir, GoMod string
		Main             bool
		Replace          *struct{ Version string }
	}
}

// Sources returns the server's packages that are in the user's modules or in folders that go.mod
// replaces a module with. It includes packages that are imported but do not exist yet, and
// packages that //mcp:include names but the generated code does not import yet.
func (t *Target) Sources(ctx context.Context) ([]Source, error) {
	_, pattern, err := t.source()
	if err != nil {
		return nil, err
	}
	var sources, missing []Source
	seen := map[string]bool{}
	for patterns, named := []string{pattern}, true; len(patterns) > 0; named = false {
		list, err := t.list(ctx, patterns)
		if err != nil {
			return nil, err
		}
		var included []string
		for _, s := range list {
			s.DepOnly = s.DepOnly || !named
			switch {
			case seen[s.ImportPath]:
			case s.Dir == "" || s.Name == "" && s.Module.Path == "":
				missing = append(missing, s)
			case s.Module.Main || s.Module.Replace != nil && s.Module.Replace.Version == "":
				sources, included = append(sources, s), append(included, s.included()...)
			}
			seen[s.ImportPath] = true
		}
		patterns = slices.DeleteFunc(included, func(importPath string) bool { return seen[importPath] })
	}
	for _, m := range missing {
		if i := slices.IndexFunc(sources, func(s Source) bool { return strings.HasPrefix(m.ImportPath, s.Module.Path+"/") }); i >= 0 {
			m.Module = sources[i].Module
			m.Dir = filepath.Join(m.Module.Dir, strings.TrimPrefix(m.ImportPath, m.Module.Path))
			sources = append(sources, m)
		}
	}
	return sources, nil
}

// list returns the packages that match, and all that they import.
func (t *Target) list(ctx context.Context, patterns []string) (list []Source, err error) {
	out, err := t.runGo(ctx, patterns, "list", "-e", "-deps", "-json=ImportPath,Name,Dir,DepOnly,GoFiles,CgoFiles,EmbedPatterns,Module")
	if err != nil {
		return nil, err
	}
	for dec := json.NewDecoder(strings.NewReader(out)); dec.More(); {
		var s Source
		if err := dec.Decode(&s); err != nil {
			return nil, fmt.Errorf("reading go list: %w", err)
		}
		list = append(list, s)
	}
	return list, nil
}

// included returns the import paths of the packages that this one names with //mcp:include.
func (s Source) included() (importPaths []string) {
	for _, d := range s.directives() {
		if words := strings.Fields(d[1]); d[0] == "include" && len(words) > 0 {
			importPath := strings.Trim(words[0], `"`)
			if build.IsLocalImport(importPath) {
				importPath = path.Join(s.ImportPath, importPath)
			}
			if module.CheckImportPath(importPath) == nil && !strings.Contains(importPath, "...") {
				importPaths = append(importPaths, importPath)
			}
		}
	}
	return importPaths
}

// directive also matches the misspellings that the generator reports, such as "// mcp:tool".
var directive = regexp.MustCompile(`(?m)^[ \t]*//[ \t]?mcp:[ \t]*(\w+)(.*)$`)

// directives returns each directive's name and the rest of its line.
func (s Source) directives() (found [][2]string) {
	for _, name := range slices.Concat(s.GoFiles, s.CgoFiles) {
		text, _ := os.ReadFile(filepath.Join(s.Dir, name)) // the build will report it
		for _, match := range directive.FindAllSubmatch(text, -1) {
			found = append(found, [2]string{string(match[1]), strings.TrimSpace(string(match[2]))})
		}
	}
	return found
}

func (s Source) usesMcpgen() bool {
	return !strings.HasPrefix(s.ImportPath, self.Module+"/runtime") && (slices.Contains(s.GoFiles, generator.GoFileName) || s.directives() != nil)
}

// NamedFiles returns the files and folders that the package names with //mcp:input, //mcp:app and //mcp:skill.
func (s Source) NamedFiles() (paths []string) {
	for _, d := range s.directives() {
		name := d[1]
		if quoted, err := strconv.QuotedPrefix(name); err == nil {
			name = quoted
		} else if d[0] != "input" {
			name, _, _ = strings.Cut(name, " ")
		}
		if d[0] == "input" || d[0] == "app" || d[0] == "skill" {
			paths = append(paths, filepath.Join(s.Dir, strings.Trim(name, "\"`")))
		}
	}
	return paths
}
