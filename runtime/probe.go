package runtime

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// probe decodes arguments while the server starts, and returns what is wrong with
// the one value that the keys of path lead to, or "".
func (e *entry) probe(args string, path []string) (problem string) {
	if problems := e.probeAll(args, path); problems != nil {
		return problems.List[0].Message
	}
	return ""
}

func (e *entry) probeAll(args string, path []string) *codec.Problems {
	opts := codec.Options{Probe: path, Added: new(bind.Added)}
	read := func(d *codec.Decoder) { e.fn.Decode(d) }
	if e.handwritten != nil {
		return e.handwritten.Decode([]byte(args), opts, read)
	}
	return codec.Decode(e.schema, []byte(args), opts, read)
}

// checkDefaults returns an error for each default of an argument or an answer that its
// type's own code refuses. Every call that left the field out would fail.
func (e *entry) checkDefaults() (errs []error) {
	check := func(d bind.Default, problems *codec.Problems) {
		if problems == nil || problems.List[0].Code != "invalid" { // a hand-written schema may require the field here
			return
		}
		field := strings.Join(slices.DeleteFunc(slices.Clone(d.Path), func(key string) bool { return key == "" }), ".")
		errs = append(errs, fmt.Errorf("runtime: %s %q: the default of %s is refused by its own type (%s); change the default", e.Kind, e.Name, field, problems.List[0].Message))
	}
	for _, d := range e.defaults {
		check(d, e.probeAll(d.Arguments, d.Path))
	}
	for _, q := range e.questions {
		for _, d := range q.Defaults {
			check(d, codec.Decode(q.schema, []byte(d.Arguments), codec.Options{Probe: d.Path}, func(d *codec.Decoder) { q.Decode(d) }))
		}
	}
	return errs
}
