package model

import (
	"fmt"
	"go/token"
	"go/types"
	"math/big"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

func rat(text string) *big.Rat {
	n, _ := new(big.Rat).SetString(text) // the keyword's syntax was checked
	return n
}

var integerBits = map[types.BasicKind]uint{
	types.Int8: 8, types.Int16: 16, types.Int32: 32, types.Int64: 64, types.Int: 64,
	types.Uint8: 8, types.Uint16: 16, types.Uint32: 32, types.Uint64: 64, types.Uint: 64, types.Uintptr: 64,
}

// goRange returns the least and greatest values of a Go integer type, and its size.
// The size is 0 if v is not an integer.
func goRange(v *Value) (low, high *big.Rat, bits uint) {
	b, _ := v.Go.Underlying().(*types.Basic)
	if s, _ := v.Shape.(Scalar); s.Codec != "Int" {
		return nil, nil, 0
	}
	bits = integerBits[b.Kind()]
	low, high = new(big.Rat), new(big.Rat).SetUint64(1<<bits-1)
	if b.Info()&types.IsUnsigned == 0 {
		low.SetInt64(-1 << (bits - 1))
		high.SetUint64(1<<(bits-1) - 1)
	}
	return low, high, bits
}

// integerRange returns the keywords for the range of v's integer type. It leaves
// out the limits of 32-bit and 64-bit types, since hosts refuse large bounds.
func integerRange(v *Value) string {
	low, high, bits := goRange(v)
	switch {
	case bits == 0:
	case bits <= 16:
		return fmt.Sprintf("minimum=%s,maximum=%s", low.RatString(), high.RatString())
	case low.Sign() == 0:
		return "minimum=0"
	}
	return ""
}

// tighten adds keywords that must hold as well as the existing ones. Of two bounds, it keeps the narrower.
func (r *resolver) tighten(keywords, more annotations.Keywords, at site) annotations.Keywords {
	keywords = slices.Clone(keywords)
	for _, k := range more {
		i := slices.IndexFunc(keywords, func(have annotations.Keyword) bool { return have.Name == k.Name })
		switch {
		case i < 0:
			keywords = append(keywords, k)
		case k.Bound != 0:
			if rat(k.Text).Cmp(rat(keywords[i].Text)) == int(k.Bound) {
				keywords[i] = k
			}
		case k.Text != keywords[i].Text:
			r.errorf(at.atKeyword(k), diag.Keyword, "%s and %s cannot both be published; keep one, and enforce the other in a Validate method", keywords[i], k)
		}
	}
	return keywords
}

func floor(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

// nextMultiple returns the first multiple of step that the bound x admits: upwards
// from a lower bound, and downwards from an upper one.
func nextMultiple(x, step *big.Rat, end annotations.Bound, exclusive bool) *big.Rat {
	signed := new(big.Rat).Mul(step, big.NewRat(int64(-end), 1))
	next := new(big.Rat).Mul(floor(new(big.Rat).Quo(x, signed)), signed)
	if exclusive && next.Cmp(x) == 0 {
		next.Sub(next, signed)
	}
	return next
}

// maxStepDigits is the most digits of multipleOf that the codec's exact arithmetic can handle.
const maxStepDigits = 18

// checkBounds reports bounds that no value satisfies. It makes an integer's
// exclusive bounds inclusive, which every host accepts.
func (r *resolver) checkBounds(v *Value, keywords annotations.Keywords, at site) annotations.Keywords {
	var step *big.Rat
	if k, ok := keywords.Get("multipleOf"); ok {
		digits, _, _ := strings.Cut(strings.ToLower(k.Text), "e")
		step = rat(k.Text)
		if step.Sign() <= 0 || len(strings.Trim(strings.Replace(digits, ".", "", 1), "0")) > maxStepDigits {
			r.errorf(at.atKeyword(k), diag.Keyword, "%s is out of range; give a number above 0 with at most %d digits", k, maxStepDigits)
			return nil
		}
	}
	if v.Kind() == annotations.Integer {
		var exclusive annotations.Keywords
		exclusive, keywords = keywords.Take("exclusiveMinimum", "exclusiveMaximum")
		one := big.NewRat(1, 1)
		for _, k := range exclusive {
			limit := nextMultiple(rat(k.Text), one, k.Bound, true)
			inclusive := annotations.NewKeyword(boundKeyword(k.Bound, annotations.Integer), limit.RatString(), k.Pos)
			keywords = r.tighten(keywords, annotations.Keywords{inclusive}, at)
		}
		if step == nil {
			step = one
		}
		step.SetInt(step.Num())
	}

	bounds, _ := keywords.Split(func(k annotations.Keyword) bool { return k.Bound != 0 })
	if low, high, bits := goRange(v); bits > 0 && v.Kind() == annotations.Integer {
		bounds = append(bounds, annotations.NewKeyword("minimum", low.RatString(), token.Position{}), annotations.NewKeyword("maximum", high.RatString(), token.Position{}))
	}
	for _, low := range bounds {
		for _, high := range bounds {
			if low.Bound == annotations.Lower && high.Bound == annotations.Upper && !hasValueBetween(low, high, step) {
				r.errorf(at.atKeyword(low).atKeyword(high), diag.Impossible, "no %s fits %s and %s%s; widen them", r.typeName(v.Go), low, high, stepClause(keywords))
				return keywords
			}
		}
	}
	return keywords
}

func stepClause(keywords annotations.Keywords) string {
	if k, ok := keywords.Get("multipleOf"); ok {
		return " with " + k.String()
	}
	return ""
}

func isExclusive(k annotations.Keyword) bool { return strings.HasPrefix(k.Name, "exclusive") }

// hasValueBetween reports whether some value lies within two bounds, and is a multiple of step if that is not nil.
func hasValueBetween(low, high annotations.Keyword, step *big.Rat) bool {
	least, open := rat(low.Text), isExclusive(low)
	if step != nil {
		least, open = nextMultiple(least, step, annotations.Lower, open), false
	}
	order := least.Cmp(rat(high.Text))
	return order < 0 || order == 0 && !open && !isExclusive(high)
}

// admitsZero reports whether a number, length or count of zero is within the bounds.
func admitsZero(keywords annotations.Keywords) bool {
	return !slices.ContainsFunc(keywords, func(k annotations.Keyword) bool {
		if k.Bound == 0 {
			return false
		}
		sign := rat(k.Text).Sign()
		return sign == int(k.Bound) || sign == 0 && isExclusive(k)
	})
}
