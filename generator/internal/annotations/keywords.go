package annotations

import (
	"encoding/json"
	"go/token"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Keyword is one name=value pair. The Text of a flag is "true" or "false".
type Keyword struct {
	*KeywordSpec
	Text string
	Pos  token.Position // not valid if mcpgen inferred the keyword
}

// NewKeyword makes a keyword that mcpgen has inferred or translated.
func NewKeyword(name, text string, pos token.Position) Keyword {
	return Keyword{keywordSpecs[name], text, pos}
}

func (k Keyword) String() string {
	if k.Value == flag {
		return k.Name
	}
	return k.Name + "=" + k.Text
}

// JSON returns the keyword's value as a schema holds it.
func (k Keyword) JSON() json.RawMessage {
	if k.Value.isJSON {
		return json.RawMessage(k.Text)
	}
	quoted, _ := json.Marshal(k.Text) // a string always has a JSON form
	return quoted
}

// Keywords is a list of keywords in the order written.
type Keywords []Keyword

// Get returns the first keyword with this name.
func (ks Keywords) Get(name string) (Keyword, bool) {
	if i := slices.IndexFunc(ks, func(k Keyword) bool { return k.Name == name }); i >= 0 {
		return ks[i], true
	}
	return Keyword{}, false
}

// Text returns the value of the first keyword with this name, or "".
func (ks Keywords) Text(name string) string {
	k, _ := ks.Get(name)
	return k.Text
}

// Has reports whether there is a keyword with this name.
func (ks Keywords) Has(name string) bool {
	_, ok := ks.Get(name)
	return ok
}

// Is reports whether a flag is set.
func (ks Keywords) Is(name string) bool { return ks.Text(name) == "true" }

// Split returns the keywords that match, and the others.
func (ks Keywords) Split(match func(Keyword) bool) (matching, others Keywords) {
	for _, k := range ks {
		if match(k) {
			matching = append(matching, k)
		} else {
			others = append(others, k)
		}
	}
	return matching, others
}

// Take returns the keywords with any of these names, and the others.
func (ks Keywords) Take(names ...string) (taken, others Keywords) {
	return ks.Split(func(k Keyword) bool { return slices.Contains(names, k.Name) })
}

// Over returns ks, followed by the keywords of base that ks does not override.
func (ks Keywords) Over(base Keywords) Keywords {
	_, kept := base.Split(func(k Keyword) bool { return ks.Has(k.Name) })
	return slices.Concat(ks, kept)
}

// Join returns ks followed by more. It reports and drops a keyword that may be given only once.
func (ks Keywords) Join(more Keywords, diags *diag.List) Keywords {
	ks = slices.Clip(ks)
	for _, k := range more {
		if !k.Repeats && ks.Has(k.Name) {
			diags.Addf(k.Pos, diag.Keyword, "%s is given twice; keep one", k.Name)
		} else {
			ks = append(ks, k)
		}
	}
	return ks
}
