package runtime

import (
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// probe decodes arguments while the server starts, and returns what is wrong with
// the one value that the keys of path lead to, or "".
func (e *entry) probe(args string, path []string) (problem string) {
	opts := codec.Options{Probe: path, Added: new(bind.Added)}
	read := func(d *codec.Decoder) { e.fn.Decode(d) }
	var problems *codec.Problems
	if e.handwritten != nil {
		problems = e.handwritten.Decode([]byte(args), opts, read)
	} else {
		problems = codec.Decode(e.schema, []byte(args), opts, read)
	}
	if problems == nil {
		return ""
	}
	return problems.List[0].Message
}
