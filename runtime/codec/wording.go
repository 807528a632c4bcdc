package codec

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/internal/suggest"
	"github.com/mcpgen/mcpgen/runtime/internal/jsonstring"
)

const (
	maxEcho    = 80 // characters of a value or key
	maxListed  = 50 // enum values or known keys
	maxPattern = 64 // bytes
)

func cut(s string) string { return cutAt(s, maxEcho) }

func cutAt(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for i := range s {
		if limit--; limit < 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// headSize is how many bytes [cut] needs to see.
const headSize = utf8.UTFMax*maxEcho + 1

func head(text []byte) string { return string(text[:min(len(text), headSize)]) }

// quote writes s as JSON, which is how the model will have to write it.
func quote(s string) string { return string(jsonstring.Append(make([]byte, 0, 64), s)) }

func isWord(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-…", r)
	})
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func counted(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun == "property":
		return strconv.Itoa(n) + " properties"
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

func listed(words []string, show func(string) string) string {
	shown := make([]string, min(len(words), maxListed))
	for i := range shown {
		shown[i] = show(words[i])
	}
	if more := len(words) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

var kindNames = [...]string{
	anyKind: "any JSON value", stringKind: "a string", integerKind: "an integer", numberKind: "a number",
	booleanKind: "true or false", arrayKind: "an array", objectKind: "an object",
}

var typeNames = map[jx.Type]string{
	jx.String: "a string", jx.Number: "a number", jx.Bool: "a boolean", jx.Array: "an array", jx.Object: "an object",
	jx.Null: "null",
}

// wanted says what belongs in a place, fully enough to get it right next time.
func (n *node) wanted() string {
	if n.nullable {
		return "null or " + n.described()
	}
	return n.described()
}

func (n *node) described() string {
	switch {
	case n.says != "":
		return n.says
	case n.enum != nil && n.kind == stringKind:
		return "one of " + listed(n.enum.values, quote)
	case n.enum != nil:
		return "one of " + listed(n.enum.values, cut)
	case n.format != nil:
		return n.format.Want
	case n.pattern != "" && !n.exampleSuffices():
		return "a string that matches " + n.pattern + n.suchAs()
	case len(n.bounds) > 0:
		limits := make([]string, len(n.bounds))
		for i, b := range n.bounds {
			limits[i] = b.words + " " + b.text
		}
		return kindNames[n.kind] + ", " + strings.Join(limits, " and ")
	case n.variants != nil:
		return "an object whose " + quote(n.tag().name) + " is " + n.tag().described()
	}
	return kindNames[n.kind] + n.contents() + n.suchAs()
}

var pluralNames = map[kind]string{
	stringKind: "strings", integerKind: "integers", numberKind: "numbers",
	booleanKind: "booleans", arrayKind: "arrays", objectKind: "objects",
}

// contents says what an array or object must hold.
func (n *node) contents() string {
	if n.items != nil && n.items.kind != anyKind {
		return " of " + pluralNames[n.items.kind]
	}
	var required []string
	for _, f := range n.fields {
		if f.required {
			required = append(required, f.name)
		}
	}
	if required == nil {
		return ""
	}
	return " with " + listed(required, quote)
}

// exampleSuffices reports whether a pattern is too long to help a reader who
// has an example. It is in the schema all the same.
func (n *node) exampleSuffices() bool { return len(n.pattern) > maxPattern && n.example != "" }

func (n *node) patternRule() string {
	if n.exampleSuffices() {
		return "be written like " + n.example
	}
	return "match " + n.pattern + n.suchAs()
}

func (n *node) exampleClause() string {
	if n.example == "" {
		return ""
	}
	return "; a valid one is " + n.example
}

func (n *node) suchAs() string {
	if n.example == "" {
		return ""
	}
	return ", such as " + n.example
}

// rule words a count that is outside s, and returns the keyword's prefix.
func (s span) rule(count int, noun string) (prefix, words string) {
	prefix, words = "max", "at most "+counted(s.max, noun)
	if count < s.min {
		prefix, words = "min", "at least "+counted(s.min, noun)
	}
	if s.min == s.max {
		words = "exactly " + counted(s.min, noun)
	}
	return prefix, "have " + words
}

func (s span) holds(count int) bool { return s.min <= count && count <= s.max }

func (t token) isBlank() bool {
	return t.typ == jx.Null || t.typ == jx.String && (len(t.text) == 0 || string(t.text) == "null")
}

// echo shows the value at hand, or only its type if more could give a secret away.
func (d *Decoder) echo() string {
	switch got := d.got; {
	case got.typ == jx.Null:
		return "null"
	case got.text == nil && got.typ != jx.String:
		return typeNames[got.typ]
	case d.mayHoldSecret():
		return typeNames[got.typ] + " (not shown)"
	case got.typ == jx.String:
		return quote(cut(head(got.text)))
	default:
		return oneLine(cut(head(got.text)))
	}
}

// mayHoldSecret also counts an object in the wrong place, even as JSON text,
// since one of its keys may be a write-only field's.
func (d *Decoder) mayHoldSecret() bool {
	return d.rules.hasSecrets &&
		(d.secret() || strings.Contains(head(d.got.text), "{") || d.node.holdsSecret(map[*node]bool{}))
}

func (n *node) holdsSecret(seen map[*node]bool) bool {
	if n == nil || seen[n] {
		return false
	}
	seen[n] = true
	for _, f := range n.fields {
		if f.holdsSecret(seen) {
			return true
		}
	}
	for _, v := range n.variants {
		if v.holdsSecret(seen) {
			return true
		}
	}
	return n.secret || n.items.holdsSecret(seen)
}

// broken words the rules that the value at hand breaks.
func (d *Decoder) broken(rules ...string) string {
	return "must " + strings.Join(rules, " and ") + "; got " + d.echo()
}

// mistyped rejects the value at hand for its type, unless it is a null that
// the schema allows.
func (d *Decoder) mistyped() {
	if d.got.typ == jx.Null && d.node.nullable {
		d.hashText(jx.Null, nil)
		return
	}
	d.reject("type", func() string {
		switch message := d.broken("be " + d.node.wanted()); {
		case d.node.kind != stringKind || d.got.typ != jx.Number:
			return message
		case isLargeDigits(d.got.text) && isJavaScriptSpelling(d.got.text) && rounds(d.opts.Client):
			return d.broken(beQuoted)
		default:
			return message + "; put it in quotes"
		}
	})
}

func (d *Decoder) notInEnum() {
	d.reject("enum", func() string {
		message := d.broken("be " + d.node.wanted())
		if d.node.kind == stringKind && !d.secret() {
			message += suggest.Clause(head(d.got.text), d.node.enum.values)
		}
		return message
	})
}

func (d *Decoder) excluded() {
	d.reject("not", func() string {
		if d.node.kind == stringKind {
			return "must not be " + quote(*d.node.zero)
		}
		return "must not be " + *d.node.zero
	})
}

// miscounted rejects an array or object for its size.
func (d *Decoder) miscounted(count int, noun, keyword string) {
	prefix, rule := d.node.count.rule(count, noun)
	d.reject(prefix+keyword, func() string {
		if d.secret() {
			return "must " + rule
		}
		return fmt.Sprintf("must %s; got %d", rule, count)
	})
}
