package codec

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-faster/jx"
)

// Most hosts hold every number in a float64, which cannot tell integers apart from
// 2^53 on. This file keeps those large integers exact, by passing them in quotes.

// The greatest integer that is not large, its text, and the length of that.
const (
	maxSafe     = 1<<53 - 1
	maxSafeText = "9007199254740991"
	safeDigits  = len(maxSafeText)
)

// Client is the other end of a call.
type Client interface {
	// RoundsIntegers reports whether the client may round large integers.
	// It is called for each one, and for no other number.
	RoundsIntegers() bool
}

func rounds(c Client) bool { return c != nil && c.RoundsIntegers() }

// isLarge reports whether x is an integer of 2^53 or more, of either sign.
func (x *decimal) isLarge() bool {
	digits := x.wholeDigits()
	return x.isInteger() && (digits > safeDigits || digits == safeDigits && string(x.digits) > maxSafeText)
}

// isLargeDigits reports whether text is a large integer in plain digits.
func isLargeDigits(text []byte) bool {
	text, _ = cutByte(text, '-')
	if len(text) < safeDigits || text[0] == '0' {
		return false
	}
	digits, rest := leadingDigits(text)
	return len(rest) == 0 && (len(digits) > safeDigits || string(digits) > maxSafeText)
}

// isJavaScriptSpelling reports whether JavaScript writes some large number as this very text.
func isJavaScriptSpelling(text []byte) bool {
	const longest = len("-1.7976931348623157e+308")
	if len(text) > longest {
		return false
	}
	f, err := strconv.ParseFloat(view(text), 64)
	format := byte('f')
	if f >= 1e21 || f <= -1e21 {
		format = 'e'
	}
	return err == nil && bytes.Equal(text, strconv.AppendFloat(make([]byte, 0, longest), f, format, -1, 64))
}

// isFloat reports whether x, read from text, has just the digits with which a float64 is written,
// in any notation. Python and Rust write a rounded integer as 9007199254740992.0 or 1.2e+18.
func (x *decimal) isFloat(text []byte) bool {
	const mostDigits = 17
	if len(x.digits) > mostDigits {
		return false
	}
	f, err := strconv.ParseFloat(view(text), 64)
	var shortest decimal
	return err == nil && shortest.parse(strconv.AppendFloat(nil, f, 'e', -1, 64)) && shortest.compare(x) == 0
}

// maxIntegerDigits is the length of the greatest uint64.
const maxIntegerDigits = 20

// mayBeRounded reports whether the large integer at hand could be what a host made of another.
func (d *Decoder) mayBeRounded() bool {
	switch n := d.node; {
	case d.got.typ != jx.Number || len(d.outer) > 0: // It came in a string, or is a default.
		return false
	case n.kind == numberKind || n.kind == anyKind && d.number.wholeDigits() > maxIntegerDigits: // It need not be exact.
		return false
	case n.kind == anyKind && !isJavaScriptSpelling(d.got.text): // In another notation it is meant as a float.
		return false
	default:
		return d.repairs() && n.takesLarge(d.number.sign()) && d.number.isFloat(d.got.text) && rounds(d.opts.Client)
	}
}

// takesLarge reports whether the rules allow any large integer of a sign. If they do not, quotes would not help.
func (n *node) takesLarge(sign int) bool {
	if n.enum != nil && !slices.ContainsFunc(n.enum.numbers, (*decimal).isLarge) {
		return false
	}
	return !slices.ContainsFunc(n.bounds, func(b bound) bool { return b.side != sign && !b.isLarge() })
}

func (d *Decoder) rounded() {
	d.reject("invalid", func() string { return d.broken(beQuoted) })
}

// beQuoted warns a model not to quote the digits that the message repeats.
const beQuoted = "be sent in quotes, as a string of the digits that you meant, since a number this large is rounded on its way here"

// SendTo makes e write large integers in quotes if c would round them.
func (e *Encoder) SendTo(c Client) { e.client = c }

// quoteIfLarge puts quotes around the value that was written from start on, if it is a large integer.
func (e *Encoder) quoteIfLarge(start int) {
	if isLargeDigits(e.out[start:]) && e.quotesLarge() {
		e.out = append(slices.Insert(e.out, start, '"'), '"')
	}
}

func (e *Encoder) quotesLarge() bool { return !e.bare && rounds(e.client) }

// writeBare calls write, and leaves the large integers that it writes without quotes.
func (e *Encoder) writeBare(v any, write Writer) {
	outer := e.bare
	e.bare = true
	write(e, v)
	e.bare = outer
}

// writtenBare is like written, but takes the quotes off a large integer.
func (e *Encoder) writtenBare() []byte {
	if text := bytes.Trim(e.written(), `"`); isLargeDigits(text) {
		return text
	}
	return e.written()
}

// appendOpen appends compact JSON of any shape. It quotes only the integers that a
// host would change, since the others may be floats that have no fraction.
func (e *Encoder) appendOpen(raw []byte) {
	copied := 0
	for i := 0; i < len(raw) && e.client != nil; {
		switch c := raw[i]; {
		case c == '"':
			in := scanner{data: raw, pos: i}
			in.quoted()
			i = in.pos
		case c == '-' || '0' <= c && c <= '9':
			start := i
			for i < len(raw) && raw[i] != ',' && raw[i] != ']' && raw[i] != '}' {
				i++
			}
			if number := raw[start:i]; isLargeDigits(number) && !isJavaScriptSpelling(number) && e.quotesLarge() {
				e.out = append(append(e.out, raw[copied:start]...), '"')
				e.out = append(append(e.out, number...), '"')
				copied = i
			}
		default:
			i++
		}
	}
	e.out = append(e.out, raw[copied:]...)
}
