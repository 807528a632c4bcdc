package annotations

import (
	"go/token"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/load"
)

const prefix = load.DirectivePrefix

// DirectiveSpec describes a directive.
type DirectiveSpec struct {
	Name  string
	Usage string    // the arguments, as the reference shows them
	Words wordCount // how many words the arguments have
	On    Place
	Help  string

	Repeats      bool // one declaration may have several
	Serves       bool // it makes a function the kind of entry that On names
	PackageWide  bool // it applies to the package even when it stands on a type
	ShapesType   bool // it changes a type's JSON, so it is checked even if no function uses the type
	HasPaths     bool // it names the fields of a type, so it is checked even where no function applies it
	FieldsUseTag bool // on a struct field, the jsonschema tag does the same job

	parse func(*arguments) any
}

// Synopsis shows how the directive is written.
func (s *DirectiveSpec) Synopsis() string { return strings.TrimSpace(prefix + s.Name + " " + s.Usage) }

type wordCount struct{ min, max int }

func exactly(n int) wordCount        { return wordCount{n, n} }
func atLeast(n int) wordCount        { return wordCount{n, math.MaxInt} }
func between(low, top int) wordCount { return wordCount{low, top} }

var directiveSpecs = map[string]*DirectiveSpec{}

// DirectiveSpecs returns every directive, sorted by name.
func DirectiveSpecs() (specs []*DirectiveSpec) {
	for _, name := range directiveNames() {
		specs = append(specs, directiveSpecs[name])
	}
	return specs
}

func directiveNames() []string { return slices.Sorted(maps.Keys(directiveSpecs)) }

// Directive is one //mcp: line.
type Directive struct {
	*DirectiveSpec
	Pos       token.Position
	Malformed bool // an error in its arguments has been reported

	text  string // the arguments as written
	value any    // what parse made of them
}

func (d Directive) String() string { return prefix + d.Name }

// Directives holds the directives of one declaration, in source order.
type Directives []Directive

func (ds Directives) first(spec *DirectiveSpec) (Directive, bool) {
	if i := slices.IndexFunc(ds, func(d Directive) bool { return d.DirectiveSpec == spec }); i >= 0 {
		return ds[i], true
	}
	return Directive{}, false
}

// Allowed returns the rules that //mcp:allow names.
func (ds Directives) Allowed() []string { return slices.Concat(Allow.Values(ds)...) }

// Definition is a row of the table of directives. Its arguments are parsed into a T.
type Definition[T any] struct{ spec *DirectiveSpec }

// define adds a directive to the table.
func define[T any](parse func(*arguments) T, spec DirectiveSpec) Definition[T] {
	spec.parse = func(args *arguments) any { return parse(args) }
	directiveSpecs[spec.Name] = &spec
	return Definition[T]{&spec}
}

func (def Definition[T]) String() string { return prefix + def.spec.Name }

// Parsed is a directive with the value of its arguments.
type Parsed[T any] struct {
	Directive
	Value T
}

// All returns each use of this directive in ds.
func (def Definition[T]) All(ds Directives) (all []Parsed[T]) {
	for _, d := range ds {
		if d.DirectiveSpec == def.spec {
			all = append(all, Parsed[T]{d, d.value.(T)})
		}
	}
	return all
}

// Get returns the first use of this directive in ds.
func (def Definition[T]) Get(ds Directives) (Parsed[T], bool) {
	if all := def.All(ds); all != nil {
		return all[0], true
	}
	return Parsed[T]{}, false
}

// In reports whether ds has this directive.
func (def Definition[T]) In(ds Directives) bool { return def.All(ds) != nil }

// Value returns the value of the first use of this directive in ds, or the zero value.
func (def Definition[T]) Value(ds Directives) T {
	d, _ := def.Get(ds)
	return d.Value
}

// Values returns the value of each use of this directive in ds.
func (def Definition[T]) Values(ds Directives) (values []T) {
	for _, d := range def.All(ds) {
		values = append(values, d.Value)
	}
	return values
}
