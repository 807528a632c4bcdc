package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/proof/differential/oracle"
)

// goType is a type expression, and what decides where it may be used.
type goType struct {
	expr     string
	keywords []string // sets of keywords that suit it, to choose one from
	quotable bool     // the json tag's string option applies
	traits
}

// traits spread from a type to all that contain it.
type traits struct {
	unlikeJSON bool // encoding/json reads it otherwise, or not at all
	defaults   bool // it is a struct with a default inside
	size       int
}

func (t *traits) add(other traits) {
	t.unlikeJSON, t.defaults, t.size = t.unlikeJSON || other.unlikeJSON, t.defaults || other.defaults, t.size+other.size
}

var (
	stringKeywords = []string{
		"minLength=2", "maxLength=3", "minLength=1,maxLength=1", "pattern=^[a-c]{1,2}$", "pattern=b,example=abc", `pattern=^\p{Ll}+$`, "enum=a,enum=A,enum=7", "default=abc",
		"format=email", "format=uuid", "format=date-time", "format=date", "format=time", "format=duration", "format=uri", "format=ipv4", "format=ipv6", "format=hostname",
	}
	integerKeywords = []string{
		"minimum=1", "maximum=10", "minimum=0.5,maximum=99.5", "exclusiveMinimum=0,exclusiveMaximum=10", "multipleOf=5", "multipleOf=1.5", "enum=1,enum=10", "default=7",
	}
	wideKeywords   = append([]string{"minimum=9007199254740993", "maximum=9223372036854775807", "enum=1,enum=9007199254740993", "default=9007199254740992"}, integerKeywords...)
	numberKeywords = []string{"minimum=-1.5", "exclusiveMinimum=0,exclusiveMaximum=1e1", "multipleOf=0.01", "multipleOf=0.25,maximum=100", "enum=0.5,enum=1e1", "default=0.5"}
	arrayKeywords  = []string{"minItems=1", "maxItems=2", "uniqueItems", "uniqueItems,minItems=2,maxItems=3", "default=[]"}
	mapKeywords    = []string{"minProperties=1", "maxProperties=1", "default={}"}
	fieldKeywords  = []string{"required", "nullable", "nullable", "readOnly", "writeOnly", "deprecated", "title=A <b> & c", "-"}

	keyTypes = []string{"string", "string", "int", "uint8", "int64", "Colour", "Rank", "Code", "Word"}
	// So few that embedded structs often clash, by Go name or by tag.
	fieldNames = []string{"A", "B", "C", "D", "E", "F", "G"}
	tagNames   = []string{"", "", "", "A", "B", "x", "y_z", "n.1", "type", "properties", "default"}
)

func leaves() (all []goType) {
	add := func(like goType, exprs string) {
		for like.expr = range strings.FieldsSeq(exprs) {
			all = append(all, like)
		}
	}
	add(goType{keywords: stringKeywords, quotable: true}, "string string string string")
	add(goType{keywords: integerKeywords, quotable: true}, "int int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 rune Octet")
	add(goType{keywords: wideKeywords, quotable: true}, "int64 uint64")
	add(goType{keywords: numberKeywords, quotable: true}, "float64 float64 float32 Ratio Number")
	add(goType{keywords: []string{"default=true"}, quotable: true}, "bool Flag")
	add(goType{keywords: []string{"default=red", "enum=red,enum=Green"}}, "Colour Colour")
	add(goType{keywords: []string{"type=object", "type=array,uniqueItems", "type=string,minLength=2", "type=integer,minimum=0", "type=boolean"}}, "any Raw")
	add(goType{keywords: []string{"maxLength=4"}}, "[]byte Blob Word Boxed")
	add(goType{keywords: []string{"format=ipv4", "format=ipv6"}}, "Addr")
	add(goType{quotable: true}, "Rank Share")
	add(goType{}, "Code Step Time Date Stamp *BigInt Cents Bag Shy IntPtr Forest Trie Holes struct{}")
	add(goType{traits: traits{unlikeJSON: true}}, "Duration URL")
	add(goType{keywords: stringKeywords, traits: traits{unlikeJSON: true}}, "SQLString")
	add(goType{keywords: integerKeywords, traits: traits{unlikeJSON: true}}, "SQLInt")
	add(goType{traits: traits{unlikeJSON: true}}, "SQLTime Twins")
	return all
}

// source writes a random package.
type source struct {
	*rand.Rand
	strings.Builder
	leaves  []goType // grows by the named types declared so far
	structs []goType
	count   int
}

// maxSize keeps a type that is used again from making schemas grow exponentially.
const maxSize = 25

func randomPackage(seed uint64, tools int) []byte {
	s := &source{Rand: rand.New(rand.NewPCG(seed, 0)), leaves: leaves()}
	s.WriteString("package main\n")
	for range tools {
		switch s.IntN(8) {
		case 0:
			s.declareUnion()
		case 1, 2:
			s.declareNamed()
		}
		if s.chance(5) {
			s.declarePlainTool()
		} else {
			t := s.declareStruct(s.name(pick(s, []string{"S", "S", "s"})))
			s.declareTool(t.traits, "", "(in %[1]s) %[1]s { return in }", t.expr)
		}
	}
	return []byte(s.String())
}

func pick[T any](s *source, from []T) T { return from[s.IntN(len(from))] }

func (s *source) chance(oneIn int) bool { return s.IntN(oneIn) == 0 }

func (s *source) name(prefix string) string {
	s.count++
	return fmt.Sprint(prefix, s.count)
}

func (s *source) declareTool(t traits, directives, signature string, args ...any) {
	description := "Echoes."
	if t.unlikeJSON {
		description = oracle.UnlikeJSON
	}
	fmt.Fprintf(s, "\n// %s\n//\n//mcp:tool\n%sfunc %s%s\n", description, directives, s.name("Tool"), fmt.Sprintf(signature, args...))
}

// declarePlainTool returns its parameters as named results.
func (s *source) declarePlainTool() {
	a, b := s.anyType(2), s.anyType(2)
	directives := "//mcp:param p name=a\n//mcp:param q name=b\n"
	if a.keywords != nil {
		directives += "//mcp:param p " + pick(s, a.keywords) + "\n"
	}
	a.add(b.traits)
	s.declareTool(a.traits, directives, "(p %[1]s, q %[2]s) (a %[1]s, b %[2]s) { return p, q }", a.expr, b.expr)
}

func (s *source) reuse(t goType) {
	if t.size <= maxSize {
		s.leaves = append(s.leaves, t)
	}
}

// declareNamed declares an alias, or a named slice.
func (s *source) declareNamed() {
	t, name := s.anyType(2), s.name("N")
	if s.chance(2) {
		fmt.Fprintf(s, "\ntype %s = %s\n", name, t.expr)
	} else {
		t = s.sliceOf(t)
		fmt.Fprintf(s, "\ntype %s %s\n", name, t.expr)
	}
	s.reuse(goType{expr: name, traits: t.traits})
}

func (s *source) declareUnion() {
	union := goType{expr: s.name("U"), traits: traits{unlikeJSON: true}}
	fmt.Fprintf(s, "\n//mcp:union kind\ntype %[1]s interface{ is%[1]s() }\n", union.expr)
	for range 1 + s.IntN(3) {
		name := s.name("V")
		body, t := s.structBody(1, pick(s, []string{"", "", "Kind string `json:\"kind\"`\n", "Inner []" + union.expr + " `json:\"inner,omitempty\"`\n"}))
		fmt.Fprintf(s, "\ntype %s %s\nfunc (%s%[1]s) is%[4]s() {}\n", name, body, pick(s, []string{"", "*"}), union.expr)
		union.size += t.size
	}
	s.reuse(union)
	s.reuse(union)
}

func (s *source) declareStruct(name string) goType {
	var extra string
	if s.chance(6) {
		extra = fmt.Sprintf("Self%s %s%[1]s `json:\",omitempty\"`\n", name, pick(s, []string{"*", "[]", "[]*", "map[string]"}))
	}
	body, t := s.structBody(2, extra)
	fmt.Fprintf(s, "\ntype %s %s\n", name, body)
	declared := goType{expr: name, traits: t}
	if s.reuse(declared); t.size <= maxSize {
		s.structs = append(s.structs, declared)
	}
	return declared
}

func (s *source) structBody(depth int, extra string) (string, traits) {
	var t traits
	lines := []string{extra}
	for _, i := range s.Perm(len(s.structs))[:min(len(s.structs), max(0, s.IntN(5)-2))] {
		lines = append(lines, s.embedded(s.structs[i], &t))
	}
	for _, i := range s.Perm(len(fieldNames))[:1+s.IntN(4)] {
		lines = append(lines, s.field(fieldNames[i], s.anyType(depth), &t))
	}
	if s.chance(8) {
		lines = append(lines, "private []error\n")
	}
	s.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return "struct {\n" + strings.Join(lines, "") + "}", t
}

func (s *source) embedded(inner goType, outer *traits) string {
	outer.add(inner.traits)
	line := inner.expr
	if s.chance(3) {
		// encoding/json cannot allocate an unexported one, and a default does.
		line, outer.unlikeJSON = "*"+line, outer.unlikeJSON || inner.defaults || line[0] == 's'
	}
	if s.chance(6) {
		line += " `json:\"named" + inner.expr + "\"`"
	}
	return line + "\n"
}

func (s *source) field(name string, t goType, outer *traits) string {
	options := []string{pick(s, tagNames)}
	if s.chance(30) {
		return fmt.Sprintf("%s %s `json:\"-\"`\n", name, t.expr)
	}
	for _, option := range []string{"omitempty", "omitzero"} {
		if s.chance(4) {
			options = append(options, option)
		}
	}
	var keywords []string
	if t.quotable && s.chance(5) {
		options = append(options, "string")
	} else if t.keywords != nil && !s.chance(3) {
		keywords = append(keywords, pick(s, t.keywords))
	}
	if k := pick(s, fieldKeywords); s.chance(4) && (k != "-" || keywords == nil) {
		keywords = append(keywords, k)
	}
	tag := strings.Join(keywords, ",")
	outer.add(t.traits)
	outer.size++
	outer.defaults = outer.defaults || strings.Contains(tag, "default=")
	// The oracle fills in defaults only inside objects that were sent.
	outer.unlikeJSON = outer.unlikeJSON || t.defaults && (len(options) > 1 || slices.Contains(keywords, "readOnly"))
	return fmt.Sprintf("%s %s `json:%q jsonschema:%q`\n", name, t.expr, strings.Join(options, ","), tag)
}

func (s *source) anyType(depth int) goType {
	if depth == 0 || s.chance(2) {
		return pick(s, s.leaves)
	}
	t := s.anyType(depth - 1)
	around := func(format string, keywords []string) goType {
		return goType{expr: fmt.Sprintf(format, t.expr), keywords: keywords, traits: t.traits}
	}
	switch s.IntN(14) {
	case 0, 1, 2:
		t.quotable = t.quotable && t.expr[0] != '*'
		t.expr = "*" + t.expr
		return t
	case 3, 4, 5:
		return s.sliceOf(t)
	case 6:
		return around(fmt.Sprintf("[%d]%%s", s.IntN(3)), nil)
	case 7, 8:
		return around("map["+pick(s, keyTypes)+"]%s", mapKeywords)
	case 9:
		return around("Null[%s]", t.keywords)
	case 10:
		t.unlikeJSON = true
		return around("SQLOf[%s]", t.keywords)
	case 11:
		return around("Box[%s]", []string{"minProperties=2"})
	case 12:
		return around("Pair["+pick(s, keyTypes)+", %s]", nil)
	}
	body, inner := s.structBody(depth-1, "")
	return goType{expr: body, traits: inner}
}

func (s *source) sliceOf(t goType) goType {
	slice := goType{expr: "[]" + t.expr, traits: t.traits}
	if t.expr == "uint8" || t.expr == "Octet" || t.expr[0] == 'N' {
		return slice // it is base64, or may be through an alias
	}
	slice.keywords = slices.Clone(arrayKeywords)
	for _, k := range t.keywords {
		if !strings.ContainsAny(k, "[{") && !strings.Contains(k, "Items") && !strings.Contains(k, "=array") {
			slice.keywords = append(slice.keywords, k) // for the items
		}
	}
	slice.keywords = slices.DeleteFunc(slice.keywords, func(k string) bool { return strings.HasPrefix(k, "default=") && k != "default=[]" })
	return slice
}
