package codec

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/go-faster/jx"
)

// scanner is a position in JSON text. It reads punctuation, plain strings and
// small integers itself, since those are most of any call, and leaves the rest to jx.
type scanner struct {
	data []byte
	pos  int

	wholePairs bool // half of a surrogate pair is refused, as protojson does, and not read as U+FFFD

	// What looking ahead has learnt. See [Decoder.measure].
	extents  map[int]extent // by the position of the opening bracket
	measured int            // no container from here on is in extents
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.data); s.pos++ {
		if c := s.data[s.pos]; c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

var typeOfByte = func() (types [256]jx.Type) {
	for c := range types {
		types[c] = jx.DecodeBytes([]byte{byte(c)}).Next()
	}
	return types
}()

// nextType skips white space and returns the type of the next value.
func (s *scanner) nextType() jx.Type { return typeOfByte[s.peek()] }

func (s *scanner) expect(c byte) {
	if s.peek() != c {
		panic(malformed)
	}
	s.pos++
}

// more consumes what comes before a container's next member, or else its
// closing bracket. The opening bracket comes before the first member.
func (s *scanner) more(first bool, closing byte) bool {
	if first {
		s.pos++
	}
	switch c := s.peek(); {
	case c == closing:
		s.pos++
		return false
	case !first:
		s.expect(',')
	}
	return true
}

// consume moves past text, if exactly that is next.
func (s *scanner) consume(text string) bool {
	end := s.pos + len(text)
	if end > len(s.data) || string(s.data[s.pos:end]) != text {
		return false
	}
	s.pos = end
	return true
}

// raw consumes a value of any type, and checks its syntax.
func (s *scanner) raw() []byte {
	s.peek()
	var in jx.Decoder
	in.ResetBytes(s.data[s.pos:])
	start := s.pos
	s.pos += len(wellFormed(in.Raw()))
	return s.data[start:s.pos]
}

// smallInteger parses the next value, without consuming it, if it is written as
// at most 18 digits and a sign. Otherwise it returns a length of 0.
func (s *scanner) smallInteger() (n int64, length int) {
	s.peek()
	text := s.data[s.pos:]
	digits, negative := cutByte(text, '-')
	count := 0
	for ; count < len(digits) && digits[count]-'0' <= 9; count++ {
		n = n*10 + int64(digits[count]-'0')
	}
	if count == 0 || count > 18 || count > 1 && digits[0] == '0' || count == len(digits) || digits[count] == '.' || digits[count]|' ' == 'e' {
		return 0, 0
	}
	if negative {
		return -n, count + 1
	}
	return n, count
}

// The loops below take eight bytes at a time, as a word. A set of a word's
// bytes is a mask with the top bit of each.
const (
	lowBits = 0x0101010101010101
	topBits = 0x8080808080808080
)

// wordAt returns the bytes from i on, with zeros past the end.
func wordAt(data []byte, i int) (word uint64) {
	if i+8 <= len(data) {
		return binary.LittleEndian.Uint64(data[i:])
	}
	for j := len(data) - 1; j >= i; j-- {
		word = word<<8 | uint64(data[j])
	}
	return word
}

// equalTo returns the bytes of word that are c, which must be ASCII.
func equalTo(word, c uint64) uint64 {
	return ^((word ^ lowBits*c | topBits) - lowBits | word) & topBits
}

// special returns the bytes of word that cannot stand for themselves in a string.
// Past the first, it may include others.
func special(word uint64) uint64 {
	return (((word ^ lowBits*'"') - lowBits) | ((word ^ lowBits*'\\') - lowBits) | (word - lowBits*' ')) &^ word & topBits
}

// quoted consumes the string that starts at the position, and returns it with
// its quotes. If it is not plain, its syntax has yet to be checked.
func (s *scanner) quoted() (text []byte, plain bool) {
	data, start := s.data, s.pos
	end := start + 1
	for ; ; end += 8 {
		if stops := special(wordAt(data, end)); stops != 0 {
			end += bits.TrailingZeros64(stops) / 8
			break
		}
	}
	if plain = end < len(data) && data[end] == '"'; !plain {
		end = closingQuote(data, end)
		if s.wholePairs && hasHalfPair(data[start:end]) {
			panic(refusal(`must not have half of a surrogate pair, such as \ud83c alone`))
		}
	}
	s.pos = end + 1
	return data[start:s.pos], plain
}

// closingQuote returns the first quote from i on that follows an even number of backslashes.
func closingQuote(data []byte, i int) int {
	for ; ; i++ {
		distance := bytes.IndexByte(data[i:], '"')
		if distance < 0 {
			panic(malformed)
		}
		i += distance
		slashes := 0
		for data[i-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return i
		}
	}
}

// nextBracket finds the first bracket from i on that is outside any string,
// and counts the commas on the way. It does not check the syntax.
func nextBracket(data []byte, i int) (at, commas int) {
	var inString uint64 // all bits or none
	for i < len(data) {
		word := wordAt(data, i)
		// The multiplication adds up, in each byte, the quotes so far.
		inside := ((equalTo(word, '"')>>7)*lowBits<<7 ^ inString) & topBits
		separators := equalTo(word, ',') &^ inside
		// Of the bytes that JSON allows outside strings, only brackets have the bits 0x58.
		brackets := word << 1 & (word << 3) & (word << 4) & topBits &^ inside
		stops := brackets | equalTo(word, '\\')
		if stops == 0 {
			commas += bits.OnesCount64(separators)
			inString = uint64(int64(inside) >> 63)
			i += 8
			continue
		}
		first := stops & -stops
		commas += bits.OnesCount64(separators & (first - 1))
		i += bits.TrailingZeros64(first) / 8
		if brackets&first != 0 {
			return i, commas
		}
		inString = topBits
		i += len(`\n`)
	}
	panic(malformed)
}

// extent is where an array or object ends, and how many commas separate its members.
type extent struct{ end, commas int }

// maxRescan is the most text that looking ahead over one container reads a second time.
const maxRescan = 256

// measure looks ahead over the array or object that opens at start, inside
// depth others. Nested values each look ahead in turn, which would cost their
// depth times their size, so it remembers those that were costly to measure.
// It also returns how many bytes it would read if it were called again.
func (d *Decoder) measure(start, depth int) (e extent, cost int) {
	s := &d.in
	if start < s.measured {
		if known, ok := s.extents[start]; ok {
			return known, 0
		}
	}
	if depth >= d.opts.MaxDepth {
		d.tooDeep()
	}
	for e.end = start + 1; ; {
		at, commas := nextBracket(s.data, e.end)
		cost += max(at+1-e.end, 8) // a word is read for each bracket
		e.end, e.commas = at+1, e.commas+commas
		if c := s.data[at]; c != '[' && c != '{' {
			break
		}
		inner, innerCost := d.measure(at, depth+1)
		e.end, cost = inner.end, cost+innerCost
	}
	// The container at hand is about to be read, and is not measured again.
	if cost <= maxRescan || depth == len(d.frames) {
		return e, cost
	}
	d.spendForGood(mapEntrySize)
	if s.extents == nil {
		s.extents = map[int]extent{}
	}
	s.extents[start], s.measured = e, max(s.measured, e.end)
	return e, 0
}

// countItems looks ahead over the array at hand, and also returns the length of its text.
func (d *Decoder) countItems() (count, length int) {
	e, _ := d.measure(d.in.pos, len(d.frames))
	if ahead := d.in; ahead.more(true, ']') {
		count = e.commas + 1
	}
	return count, e.end - d.in.pos
}

// passOver moves past the value of a member of the container at hand, while
// looking ahead. It may not check the syntax.
func (d *Decoder) passOver() {
	switch d.in.nextType() {
	case jx.String:
		d.in.quoted()
	case jx.Array, jx.Object:
		e, _ := d.measure(d.in.pos, len(d.frames)+1)
		d.in.pos = e.end
	default:
		d.in.raw()
	}
}
