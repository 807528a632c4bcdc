package jsonschema

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Equal reports whether two values are the same, ignoring the order of keys and the spelling of numbers.
func Equal(a, b Value) bool {
	if a.Type != b.Type || a.Missing() || a.Type == String {
		return a.Type == b.Type && a.Text == b.Text
	}
	return a.Canonical() == b.Canonical()
}

// Canonical returns a map key that two values share only if they are [Equal].
func (v Value) Canonical() string { return v.Outline(math.MaxInt) }

// Outline is like [Value.Canonical], but ignores everything below a depth.
func (v Value) Outline(depth int) string {
	var b strings.Builder
	v.writeOutline(&b, depth)
	return b.String()
}

func (v Value) writeOutline(b *strings.Builder, depth int) {
	switch {
	case v.Missing() || depth == 0:
	case v.Type == Number:
		d := ParseDecimal(v.Text)
		b.WriteString(strconv.Itoa(d.sign) + "*" + d.digits + "e" + d.exponent.String())
	case v.Type == String:
		b.WriteString(strconv.Quote(v.Text))
	default:
		b.WriteString(v.Type.String() + "(" + v.Text)
		for _, item := range v.Items {
			item.writeOutline(b, depth-1)
			b.WriteByte(',')
		}
		for _, m := range slices.SortedFunc(slices.Values(v.Members), func(a, b Member) int { return strings.Compare(a.Key, b.Key) }) {
			b.WriteString(strconv.Quote(m.Key))
			m.Value.writeOutline(b, depth-1)
		}
		b.WriteByte(')')
	}
}
