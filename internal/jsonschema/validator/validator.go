// Package validator checks values against a schema, with santhosh-tekuri/jsonschema.
// The generator and the runtime both use it, so they read a schema the same way.
// It is separate from package jsonschema so that a server links the library
// only if it has a hand-written schema.
package validator

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	santhosh "github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/mcpgen/mcpgen/internal/formats"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Validator is a compiled schema. It is not safe for concurrent use.
type Validator struct {
	Root *jsonschema.Schema
	// Step, if set, is called each time a subschema is applied to a value. Nested
	// unions can take exponential time, and Step can end that by panicking.
	Step func()

	compiler *santhosh.Compiler
	compiled map[*jsonschema.Schema]*santhosh.Schema
	patterns patterns
}

// Fault is a mistake in a schema that keeps it from being enforced.
type Fault struct {
	Pointer   string
	Message   string
	IsPattern bool
}

const baseURL = "mcpgen:///schema.json"

// newCompiler returns a compiler that checks formats as package codec does and never fetches a schema.
func newCompiler() *santhosh.Compiler {
	c := santhosh.NewCompiler()
	c.Draft, c.AssertFormat = santhosh.Draft2020, true
	c.LoadURL = func(url string) (io.ReadCloser, error) { return nil, fmt.Errorf("%s is never fetched", url) }
	for name := range santhosh.Formats {
		format := formats.Lookup(name)
		c.Formats[name] = func(v any) bool {
			s, isString := v.(string)
			return !isString || format == nil || format.Valid(s)
		}
	}
	return c
}

// Compile returns either a validator or the faults of the schema.
func Compile(schema jsonschema.Value) (*Validator, []Fault) {
	p := preparer{patterns: patterns{}}
	schema.Walk(p.checkJSON)
	return p.compile(schema, false)
}

// CompileGenerated is like [Compile], for a schema made from Go types. Its
// validator checks contentEncoding, as the generated decoder does. Defaults and
// examples may have too many digits, so that the caller can report each of them.
func CompileGenerated(schema jsonschema.Value) (*Validator, []Fault) {
	p := preparer{patterns: patterns{}}
	return p.compile(schema, true)
}

func (p *preparer) compile(schema jsonschema.Value, assertContent bool) (*Validator, []Fault) {
	prepared := p.schema(schema, "")
	if p.faults != nil {
		return nil, p.faults
	}
	v := &Validator{compiler: newCompiler(), compiled: map[*jsonschema.Schema]*santhosh.Schema{}, patterns: p.patterns}
	v.compiler.AssertContent = assertContent
	v.compiler.RegisterExtension("step", nil, stepper{v})
	if err := v.load(prepared.JSON()); err != nil {
		return nil, explain(err)
	}
	v.Root = jsonschema.ReadDraft(schema)
	return v, nil
}

func (v *Validator) load(text string) (err error) {
	// The library panics on a malformed schema that its metaschema did not see, which a $ref can lead to.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	if err := v.compiler.AddResource(baseURL, strings.NewReader(text)); err != nil {
		return err
	}
	_, err = v.compiler.Compile(baseURL)
	return err
}

func explain(err error) (faults []Fault) {
	if _, ok := errors.AsType[*santhosh.ValidationError](err); !ok {
		if outer, ok := errors.AsType[*santhosh.SchemaError](err); ok {
			err = outer.Err
		}
		reason := strings.NewReplacer("jsonschema: ", "", baseURL, "").Replace(err.Error())
		return []Fault{{Message: "this schema does not compile: " + reason + "; fix it, with $schema, if any, naming draft 4, 6, 7, 2019-09 or 2020-12"}}
	}
	for _, r := range slices.CompactFunc(Reasons(err), func(a, b Reason) bool { return a.Pointer == b.Pointer }) {
		faults = append(faults, Fault{Pointer: r.Pointer, Message: fmt.Sprintf("%s is not valid JSON Schema: %s; fix it", r.Pointer, r.Message)})
	}
	return faults
}

// stepper is an extension of the library that calls [Validator.Step].
type stepper struct{ v *Validator }

func (s stepper) Compile(santhosh.CompilerContext, map[string]any) (santhosh.ExtSchema, error) {
	return s, nil
}

func (s stepper) Validate(santhosh.ValidationContext, any) error {
	if s.v.Step != nil {
		s.v.Step()
	}
	return nil
}

// Validate checks a value against a schema that is reachable from Root. The
// value is in the form that [jsonschema.Value.Any] returns, and none of its
// numbers may have too many digits.
func (v *Validator) Validate(s *jsonschema.Schema, value any) error {
	if v.compiled[s] == nil {
		compiled, err := v.compiler.Compile(baseURL + "#" + v.patterns.fragment(s.Pointer()))
		if err != nil {
			return err
		}
		v.compiled[s] = compiled
	}
	return v.compiled[s].Validate(value)
}

// Allows reports whether a value satisfies all the schemas.
func (v *Validator) Allows(value jsonschema.Value, schemas ...*jsonschema.Schema) bool {
	decoded := value.Any()
	return !slices.ContainsFunc(schemas, func(s *jsonschema.Schema) bool { return v.Validate(s, decoded) != nil })
}

// Reason is one of the innermost causes of a failed validation.
type Reason struct {
	Pointer string // into the value
	Keyword string
	Message string // in the library's words, which may quote the value
}

// Reasons returns the causes of an error from [Validator.Validate]. It sorts
// them, because the library's order is random.
func Reasons(err error) (all []Reason) {
	invalid, ok := errors.AsType[*santhosh.ValidationError](err)
	if !ok {
		return []Reason{{Message: err.Error()}}
	}
	for queue := []*santhosh.ValidationError{invalid}; len(queue) > 0; queue = queue[1:] {
		e := queue[0]
		queue = append(queue, e.Causes...)
		if e.Causes == nil {
			pointer, _ := url.PathUnescape(e.InstanceLocation) // the library escaped it
			keyword := e.AbsoluteKeywordLocation[strings.LastIndexByte(e.AbsoluteKeywordLocation, '/')+1:]
			all = append(all, Reason{pointer, keyword, e.Message})
		}
	}
	slices.SortFunc(all, func(a, b Reason) int {
		return slices.Compare([]string{a.Pointer, a.Keyword, a.Message}, []string{b.Pointer, b.Keyword, b.Message})
	})
	return all
}
