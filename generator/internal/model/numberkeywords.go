package model

import (
	"go/types"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Takes reports whether a number of this Go type may have these bounds, enum
// values, default and examples. The importer asks before it writes a tag.
func Takes(number types.BasicKind, keywords annotations.Keywords) bool {
	r := resolver{builder: &builder{diags: new(diag.List)}, input: true}
	v := &Value{Go: types.Typ[number], Shape: Scalar{Codec: "Float", Kind: annotations.Number}}
	if integerBits[number] > 0 {
		v.Shape = Scalar{Codec: "Int", Kind: annotations.Integer}
	}
	r.enum(v, keywords, site{})
	r.literals(v, keywords, site{})
	r.checkBounds(v, keywords, site{})
	return r.diags.Errors() == 0
}
