package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/textfile"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// InputFile is a tool's hand-written schema.
type InputFile struct {
	Name string // as the directive gives it
	Text []byte // with no byte order mark; nil if an error has been reported
	Tree jsonschema.Value

	lines   *token.File
	offsets map[string]int // by JSON Pointer
}

// maxInputFile is much larger than any schema that a model can use.
const maxInputFile = 1 << 20

// inputFile reads the file that //mcp:input names, if there is the directive.
func (b *builder) inputFile(directives annotations.Directives) *InputFile {
	d, ok := annotations.Input.Get(directives)
	if !ok {
		return nil
	}
	return b.readSchema(d.Value, d.Pos)
}

// outputFile reads the file that a tool's //mcp:output names, if it names one.
func (b *builder) outputFile(tool *Tool) *InputFile {
	d, _ := annotations.Output.Get(tool.Directives)
	switch {
	case !d.Value.IsFile():
	case tool.Page != nil || tool.Selects():
		b.diags.Addf(d.Pos, diag.Directive, "//mcp:page and //mcp:select change the result, but %s is served as it is written; remove the one or the other", d.Value)
	case tool.Output != nil:
		return b.readSchema(string(d.Value), d.Pos)
	case tool.Result != Structured:
		b.diags.Addf(d.Pos, diag.Directive, "%s would have no effect, since mcpgen does not write the result of %s as JSON; return a struct or a map, or remove the directive", d.Value, tool.Object.Name())
	}
	return nil
}

// checkPackageOutput refuses a file as the form of all the package's tools.
func (b *builder) checkPackageOutput() {
	if d, _ := annotations.Output.Get(b.pkg.Directives); d.Value.IsFile() {
		b.diags.Addf(d.Pos, diag.Directive, "%s describes the result of one tool; move this line to that tool", d.Value)
	}
}

// readSchema reads a file that the directive at pos names.
func (b *builder) readSchema(given string, pos token.Position) *InputFile {
	f := &InputFile{Name: given}
	name := filepath.Join(b.pkg.Dir, filepath.FromSlash(f.Name))
	text, fault := b.readInModule(name)
	if path.IsAbs(f.Name) || strings.ContainsAny(f.Name, `\:`) {
		fault = "would not be found on other machines; give its path from the package's folder, with / between folders"
	}
	if fault != "" {
		b.diags.Addf(pos, diag.SchemaFile, "%s %s", f.Name, fault)
		return f
	}
	f.lines = token.NewFileSet().AddFile(name, -1, len(text))
	f.lines.SetLinesForContent(text)
	tree, err := jsonschema.Parse(text)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		b.diags.Addf(f.at(max(int(syntax.Offset)-1, 0)), diag.SchemaFile, "this is not JSON: %v; fix it", err)
		return f
	}
	f.Text, f.Tree = text, tree
	return f
}

func (b *builder) readInModule(name string) (text []byte, fault string) {
	target, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "does not exist; give its path from the package's folder"
	}
	root, rootErr := filepath.EvalSymlinks(b.pkg.ModuleDir)
	info, statErr := os.Stat(target)
	rel, _ := filepath.Rel(root, target)
	switch {
	case err != nil || rootErr != nil || statErr != nil:
		return nil, "cannot be read: " + cmp.Or(err, rootErr, statErr).Error()
	case !filepath.IsLocal(rel):
		return nil, "is outside the module, so other checkouts would lack it; copy it into the module"
	case !info.Mode().IsRegular() || info.Size() > maxInputFile:
		return nil, "is not a file of at most 1 MiB; name one that is"
	}
	if text, err = os.ReadFile(target); err != nil {
		return nil, "cannot be read: " + err.Error()
	}
	if text, err = textfile.Decode(text); err != nil {
		return nil, "cannot be read: " + err.Error()
	}
	return text, ""
}

func (f *InputFile) at(offset int) token.Position {
	pos := f.lines.Position(f.lines.Pos(offset))
	pos.Line = max(pos.Line, 1) // an empty file has no lines
	return pos
}

// Position returns the place in the file that a JSON Pointer leads to.
func (f *InputFile) Position(pointer string) token.Position {
	if f.offsets == nil {
		f.offsets = map[string]int{}
		f.Tree.Walk(func(v jsonschema.Value, pointer string) { f.offsets[pointer] = v.Offset })
	}
	return f.at(f.offsets[pointer])
}

// takesAll reports whether a function's only parameter, a map or an untyped value, receives all the
// arguments of a hand-written schema rather than one of them.
func (s *signature) takesAll(v *types.Var) bool {
	if s.InputFile == nil {
		return false
	}
	properties := s.InputFile.Tree.Get("properties").Members
	if len(properties) == 1 && properties[0].Key == annotations.SnakeCase(v.Name()) {
		return false
	}
	switch t, _ := pointee(v.Type()); u := t.Underlying().(type) {
	case *types.Map:
		return true
	case *types.Interface:
		return u.Empty()
	default:
		return knownScalars[qualifiedName(t)].Codec == "Raw"
	}
}
