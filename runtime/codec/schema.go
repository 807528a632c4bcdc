package codec

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/internal/formats"
	"github.com/mcpgen/mcpgen/internal/pattern"
)

// Schema is an input schema that the generator wrote, ready to be enforced.
type Schema struct {
	rules func() *rules
}

// NewSchema prepares a generated schema. Parsing waits for its first use, so
// that a server with many tools starts at once.
func NewSchema(json string) *Schema {
	return &Schema{sync.OnceValue(func() *rules { return parseSchema([]byte(json)) })}
}

type rules struct {
	root       *node
	hasSecrets bool
}

// kind is a node's "type" keyword.
type kind uint8

const (
	anyKind kind = iota
	stringKind
	integerKind
	numberKind
	booleanKind
	arrayKind
	objectKind
	nullKind
)

var kinds = map[string]kind{
	"string": stringKind, "integer": integerKind, "number": numberKind, "boolean": booleanKind,
	"array": arrayKind, "object": objectKind, "null": nullKind,
}

// node holds the rules for one place in the arguments.
type node struct {
	kind     kind
	nullable bool
	secret   bool
	fallback []byte // the default, as JSON
	fills    bool   // it has a default, or is a struct with one inside
	example  string // as JSON
	says     string // what is wanted, where the other rules cannot tell

	enum  *enum
	zero  *string // the text of the one value that is refused
	count span    // of characters, items or properties

	pattern string
	matches func([]byte) bool
	format  *formats.Format

	bounds     []bound
	multipleOf *constant
	safe       integerRange

	items  *node // of an array, or the values of a map
	unique bool
	keys   *node // of a map

	fields   []field
	shown    int // the fields after this many are hidden: they take their defaults, and cannot be sent
	byName   map[string]int
	variants []*node
	tag      func() field // names the variant; its enum is in the order of variants
}

type span struct{ min, max int }

type field struct {
	name     string
	prefix   string // the name as JSON, and a colon
	required bool
	*node
}

// constant is a number in a schema.
type constant struct {
	decimal
	text string
}

func newNode(k kind) *node {
	return &node{kind: k, count: span{max: math.MaxInt}}
}

// asSecret returns a write-only copy of a node that other places share.
func (n node) asSecret() *node {
	n.secret = true
	return &n
}

// anyValue is the rules for the members of a value whose shape the schema leaves open.
var anyValue = newNode(anyKind)

type schemaParser struct {
	rules
	defs map[string]*node
	refs []func()
	all  []*node
}

func parseSchema(raw []byte) *rules {
	p := schemaParser{defs: map[string]*node{}}
	p.root = p.node(raw)
	for _, resolve := range p.refs {
		resolve()
	}
	for changed := true; changed; { // a reference can lead to a node that comes later
		changed = false
		for _, n := range p.all {
			if !n.fills && slices.ContainsFunc(n.fields, func(f field) bool { return f.fills }) {
				n.fills, changed = true, true
			}
		}
	}
	for _, n := range p.all {
		n.safe = n.safeIntegers()
	}
	return &p.rules
}

func (p *schemaParser) node(raw []byte) *node {
	n := newNode(anyKind)
	if def := p.apply(n, raw); def != "" {
		p.refs = append(p.refs, func() {
			*n = *p.defs[def]
			p.apply(n, raw)
		})
	}
	p.all = append(p.all, n)
	return n
}

// apply adds the keywords of a schema object to n, and returns the name of
// the definition that it refers to, if any.
func (p *schemaParser) apply(n *node, raw []byte) (def string) {
	var required, hidden []jx.Raw
	eachMember(raw, func(keyword string, value jx.Raw) {
		switch keyword {
		case "$ref":
			def = strings.TrimPrefix(plain(value), "#/$defs/")
		case "$defs":
			eachMember(value, func(name string, schema jx.Raw) { p.defs[name] = p.node(schema) })
		case "anyOf":
			def = p.applyAnyOf(n, elements(value))
		case "required":
			required = elements(value)
		case HiddenKeyword:
			hidden = elements(value)
		case "properties":
			n.byName = map[string]int{}
			eachMember(value, func(name string, schema jx.Raw) {
				n.byName[name] = len(n.fields)
				n.fields = append(n.fields, field{name: name, prefix: quote(name) + ":", node: p.node(schema)})
			})
			n.shown = len(n.fields)
		case "items", "additionalProperties":
			if value.Type() == jx.Object {
				n.items = p.node(value)
			}
		case "propertyNames":
			n.keys = p.node(value)
		case "default":
			n.fallback, n.fills = value, true
		case "writeOnly":
			n.secret, p.hasSecrets = true, true
		default:
			n.applyAssertion(keyword, value)
		}
	})
	for _, name := range required {
		n.fields[n.byName[plain(name)]].required = true
	}
	for _, name := range hidden {
		n.hide(plain(name))
	}
	return def
}

// An edit adds these keywords to an object's schema. They are never published.
const (
	HiddenKeyword = "x-mcpgen-hidden" // lists the properties that it has hidden
	EditedKeyword = "x-mcpgen-edited" // lists those, and the ones that it has narrowed
)

// hide moves a field behind those that are shown.
func (n *node) hide(name string) {
	i := n.byName[name]
	f := n.fields[i]
	n.fields = append(slices.Delete(n.fields, i, i+1), f)
	n.shown--
	for i, f := range n.fields {
		n.byName[f.name] = i
	}
}

// applyAnyOf reads the keyword's two uses: a value or null, and a union.
func (p *schemaParser) applyAnyOf(n *node, choices []jx.Raw) (def string) {
	if len(choices) == 2 && isNullSchema(choices[1]) {
		n.nullable = true
		return p.apply(n, choices[0])
	}
	n.kind = objectKind
	for _, choice := range choices {
		n.variants = append(n.variants, p.node(choice))
	}
	n.tag = sync.OnceValue(n.findTag)
	return ""
}

func isNullSchema(raw jx.Raw) (null bool) {
	eachMember(raw, func(keyword string, value jx.Raw) {
		null = null || keyword == "type" && kinds[plain(value)] == nullKind
	})
	return null
}

func (n *node) applyAssertion(keyword string, value jx.Raw) {
	switch keyword {
	case "type":
		n.kind = kinds[plain(value)]
	case "x-wanted":
		n.says = plain(value)
	case "examples":
		n.example = elements(value)[0].String()
	case "enum":
		n.enum = newEnum(elements(value))
	case "not":
		eachMember(value, func(_ string, constant jx.Raw) { n.zero = new(plain(constant)) })
	case "minLength", "minItems", "minProperties":
		n.count.min = must(jx.DecodeBytes(value).Int())
	case "maxLength", "maxItems", "maxProperties":
		n.count.max = must(jx.DecodeBytes(value).Int())
	case "pattern":
		n.pattern = plain(value)
		n.matches = must(pattern.Compile(n.pattern))
	case "format":
		n.format = formats.Lookup(plain(value))
	case "uniqueItems":
		n.unique = true
	case "multipleOf":
		n.multipleOf = new(newConstant(value.String()))
	default:
		if b, ok := boundKinds[keyword]; ok {
			b.keyword, b.constant = keyword, newConstant(value.String())
			n.bounds = append(n.bounds, b)
		}
	}
}

func newConstant(text string) constant {
	c := constant{text: text}
	c.parse([]byte(text))
	return c
}

func eachMember(object jx.Raw, visit func(key string, value jx.Raw)) {
	d := jx.DecodeBytes(object)
	for members := must(d.ObjIter()); members.Next(); {
		visit(string(members.Key()), must(d.Raw()))
	}
}

func elements(array jx.Raw) (all []jx.Raw) {
	d := jx.DecodeBytes(array)
	for items := must(d.ArrIter()); items.Next(); {
		d.Next() // Raw would keep leading space
		all = append(all, must(d.Raw()))
	}
	return all
}

// plain returns the text of a scalar, without the quotes of a string.
func plain(value jx.Raw) string {
	if value.Type() == jx.String {
		return must(jx.DecodeBytes(value).Str())
	}
	return value.String()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic("codec: damaged schema; run go generate: " + err.Error())
	}
	return v
}
