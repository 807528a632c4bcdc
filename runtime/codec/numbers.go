package codec

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"github.com/go-faster/jx"
)

// bound is one of the four keywords that limit a number.
type bound struct {
	constant
	keyword   string
	words     string
	side      int // how a number within the bound compares with it
	exclusive bool
}

var boundKinds = map[string]bound{
	"minimum":          {words: "at least", side: 1},
	"exclusiveMinimum": {words: "greater than", side: 1, exclusive: true},
	"maximum":          {words: "at most", side: -1},
	"exclusiveMaximum": {words: "less than", side: -1, exclusive: true},
}

func (b *bound) allows(x *decimal) bool {
	order := x.compare(&b.decimal)
	return order == b.side || order == 0 && !b.exclusive
}

// integerRange holds the integers from low up to, but not including, end.
type integerRange struct{ low, end int64 }

// safeIntegers returns a range of integers that are known to keep n's rules. It
// is empty unless those are only bounds that are small integers, and holds no large integer.
func (n *node) safeIntegers() integerRange {
	if n.enum != nil || n.zero != nil || n.multipleOf != nil {
		return integerRange{}
	}
	r := integerRange{-maxSafe, maxSafe + 1}
	for _, b := range n.bounds {
		limit, err := strconv.ParseInt(b.text, 10, 63)
		if err != nil {
			return integerRange{}
		}
		if b.exclusive {
			limit += int64(b.side)
		}
		if b.side > 0 {
			r.low = max(r.low, limit)
		} else {
			r.end = min(r.end, limit+1)
		}
	}
	return r
}

// Int reads an integer of any size and sign, exactly.
func Int(d *Decoder, v any) {
	if p, ok := v.(*int); ok {
		if bits, ok := d.integer(math.MinInt, math.MaxInt); ok {
			*p = int(bits)
		}
		return
	}
	n := target(v)
	highest := uint64(math.MaxUint64) >> (64 - n.Type().Bits())
	if n.CanUint() {
		if bits, ok := d.integer(0, highest); ok {
			n.SetUint(bits)
		}
	} else if bits, ok := d.integer(-int64(highest/2)-1, highest/2); ok {
		n.SetInt(int64(bits))
	}
}

// integer reads one that a Go type of the given range can hold, in two's complement.
func (d *Decoder) integer(lowest int64, highest uint64) (bits uint64, ok bool) {
	if safe := d.node.safe; !d.preset && d.hashing == 0 {
		n, length := d.in.smallInteger()
		if length > 0 && max(lowest, safe.low) <= n && n < safe.end && (n < 0 || uint64(n) <= highest) {
			d.got.typ, d.got.text = jx.Number, d.in.data[d.in.pos:d.in.pos+length]
			d.in.pos += length
			d.remember(d.got.text)
			return uint64(n), true
		}
	}
	if !d.numeric(highest > maxSafe) {
		return 0, false
	}
	n, fits := d.number.magnitude()
	switch {
	case !d.number.negative && fits && n <= highest:
		return n, true
	case d.number.negative && fits && n <= -uint64(lowest):
		return -n, true
	}
	d.outOfRange(strconv.FormatInt(lowest, 10), strconv.FormatUint(highest, 10))
	return 0, false
}

// Float reads a floating-point number.
func Float(d *Decoder, v any) {
	if !d.numeric(false) {
		return
	}
	size := target(v).Type().Bits()
	f, err := strconv.ParseFloat(string(d.floatText()), size)
	if err != nil {
		limit := map[int]string{32: "3.4e38", 64: "1.79e308"}[size]
		d.outOfRange("-"+limit, limit)
		return
	}
	// Rounding must not hand the function the very value that it excluded.
	if f == 0 && d.node.zero != nil {
		d.excluded()
		return
	}
	for i := range d.node.bounds {
		if b := &d.node.bounds[i]; b.exclusive {
			if excluded, _ := strconv.ParseFloat(b.text, size); f == excluded {
				d.outOfBound(b)
				return
			}
		}
	}
	target(v).SetFloat(f)
}

// floatText is the number at hand, spelt so that strconv sees the value that
// was checked: it ignores an exponent's sixth digit, which zeros can offset.
func (d *Decoder) floatText() []byte {
	x := &d.number
	if len(d.got.text) <= maxDigits || x.sign() == 0 {
		return d.got.text
	}
	return fmt.Appendf(nil, "%d.%se%d", x.sign()*int(x.digits[0]-'0'), x.digits[1:], x.wholeDigits()-1)
}

// Number reads a number and keeps its digits.
func Number(d *Decoder, v any) {
	if d.numeric(true) {
		d.spend(len(d.got.text))
		*v.(*json.Number) = json.Number(d.got.text)
	}
}

// numeric reads a number into d.number and reports whether it keeps the rules.
// holdsLarge says that its Go type can hold a large integer exactly.
func (d *Decoder) numeric(holdsLarge bool) bool {
	holdsLarge = holdsLarge && !d.preset // which is from inside a string
	d.next()
	n, x := d.node, &d.number
	readable := d.got.typ == jx.Number || d.got.typ == jx.String && (d.unquotes() || n.kind == integerKind && isLargeDigits(d.got.text))
	if !readable || !x.parse(d.got.text) || n.kind == integerKind && !x.isInteger() {
		d.mistyped()
		return false
	}
	d.hashNumber()
	if holdsLarge && x.isLarge() && d.mayBeRounded() {
		d.rounded()
		return false
	}
	if n.enum != nil && !n.enum.has(x) {
		d.notInEnum()
		return false
	}
	for i := range n.bounds {
		if b := &n.bounds[i]; !b.allows(x) {
			d.outOfBound(b)
			return false
		}
	}
	if n.zero != nil && x.sign() == 0 {
		d.excluded()
		return false
	}
	if !d.onStep() {
		d.reject("multipleOf", func() string { return d.broken(d.stepRule()) })
		return false
	}
	return true
}

func (d *Decoder) onStep() bool {
	return d.node.multipleOf == nil || d.number.isMultipleOf(&d.node.multipleOf.decimal)
}

func (d *Decoder) stepRule() string { return "be a multiple of " + d.node.multipleOf.text }

func (d *Decoder) outOfBound(b *bound) {
	onStep := d.onStep()
	d.reject(b.keyword, func() string {
		rules := []string{"be " + b.words + " " + b.text}
		if !onStep {
			rules = append(rules, d.stepRule())
		}
		return d.broken(rules...)
	})
}

// outOfRange rejects a number that the schema allows and its Go type cannot hold.
func (d *Decoder) outOfRange(lowest, highest string) {
	keyword, limit := "maximum", highest
	if d.number.negative {
		keyword, limit = "minimum", lowest
	}
	d.reject(keyword, func() string { return d.broken("be " + boundKinds[keyword].words + " " + limit) })
}
