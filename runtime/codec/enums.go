package codec

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

// enum is a set of allowed values, indexed so that a large one is no slower.
type enum struct {
	values  []string       // the text of each
	exact   map[string]int // indexes of values
	folded  map[string]int // the same, keyed in lower case; -1 if two values differ only in case
	numbers []*decimal     // in order
}

func newEnum(values []jx.Raw) *enum {
	e := &enum{exact: map[string]int{}, folded: map[string]int{}}
	for _, raw := range values {
		e.add(plain(raw))
		if x := new(decimal); x.parse(raw) {
			e.numbers = append(e.numbers, x)
		}
	}
	slices.SortFunc(e.numbers, (*decimal).compare)
	return e
}

func (e *enum) add(text string) {
	i, lower := len(e.values), strings.ToLower(text)
	e.values, e.exact[text] = append(e.values, text), i
	if _, taken := e.folded[lower]; taken {
		i = -1
	}
	e.folded[lower] = i
}

// find returns the value that is text or, as a repair, the only one that
// differs from it in letter case.
func (e *enum) find(text []byte, repair bool) (string, bool) {
	i, ok := e.exact[string(text)]
	if !ok && repair {
		i, ok = e.folded[string(bytes.ToLower(text))]
	}
	if !ok || i < 0 {
		return "", false
	}
	return e.values[i], true
}

func (e *enum) has(x *decimal) bool {
	_, ok := slices.BinarySearchFunc(e.numbers, x, (*decimal).compare)
	return ok
}
