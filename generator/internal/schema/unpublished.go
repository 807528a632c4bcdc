package schema

import (
	"encoding/json"
	"go/types"
	"math"
	"math/big"
	"strconv"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// ranges has the limits of the integer types that are narrower than 64 bits but whose bounds are too
// large to publish.
var ranges = map[types.BasicKind][2]int64{types.Int32: {math.MinInt32, math.MaxInt32}, types.Uint32: {0, math.MaxUint32}}

// fieldRules returns, by JSON Pointer, the limits that Go types enforce and the schema does not publish.
func fieldRules(own *types.Package, origins []origin) map[string]contract.FieldRules {
	all := map[string]contract.FieldRules{}
	for _, at := range origins {
		var rules contract.FieldRules
		switch v := at.value; {
		case v.HasOwnSyntax():
			// The package's own types may be renamed at will.
			rules.Syntax = "its own"
			if named, ok := types.Unalias(v.Go).(*types.Named); ok && named.Obj().Pkg() != own {
				rules.Syntax = types.TypeString(named, (*types.Package).Name)
			}
		case v.Kind() == annotations.Integer && v.Rules.Enum == nil:
			if basic, ok := v.Go.Underlying().(*types.Basic); ok && ranges[basic.Kind()][1] > 0 {
				rules.Minimum, rules.Maximum = tighter(v, "minimum", ranges[basic.Kind()][0], 1), tighter(v, "maximum", ranges[basic.Kind()][1], -1)
			}
		}
		if rules != (contract.FieldRules{}) {
			all[at.pointer] = rules
		}
	}
	if len(all) == 0 {
		return nil // or the entry would have an empty x-mcpgen
	}
	return all
}

// tighter returns limit if there is no published bound or limit is stricter. Otherwise it returns "".
func tighter(v *model.Value, keyword string, limit int64, inward int) json.Number {
	if published, ok := new(big.Rat).SetString(v.Rules.Keywords.Text(keyword)); ok && big.NewRat(limit, 1).Cmp(published) != inward {
		return ""
	}
	return json.Number(strconv.FormatInt(limit, 10))
}
