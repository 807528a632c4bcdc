package docs

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/formats"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
)

// maxExample is the size of the longest example that is worth reading.
const maxExample = 2000

// example returns a value that the schema accepts, if it finds one.
func example(schema json.RawMessage) (jsonschema.Value, bool) {
	tree, _ := jsonschema.Parse(schema)
	compiled, _ := validator.Compile(tree) // its faults have been reported already
	if compiled == nil {
		return jsonschema.Value{}, false
	}
	found := (&examples{compiled, map[*jsonschema.Schema][]jsonschema.Value{}}).of(compiled.Root)
	if len(found) == 0 {
		return jsonschema.Value{}, false
	}
	return found[0], true
}

// examples guesses values, and keeps those that the validator passes.
type examples struct {
	*validator.Validator
	found map[*jsonschema.Schema][]jsonschema.Value
}

// of returns distinct valid values, the most informative first.
func (e *examples) of(s *jsonschema.Schema) []jsonschema.Value {
	valid, ok := e.found[s]
	if ok {
		return valid
	}
	e.found[s] = nil // ends the recursion if s refers to itself
	seen := map[string]bool{}
	for _, guess := range e.guesses(s) {
		if text := guess.JSON(); text != "" && len(text) <= maxExample && !seen[text] && e.Allows(guess, s) {
			valid, seen[text] = append(valid, guess), true
		}
	}
	e.found[s] = valid
	return valid
}

func (e *examples) guesses(s *jsonschema.Schema) (guesses []jsonschema.Value) {
	all, kinds := jsonschema.Certain(s), jsonschema.TypesOf(s)
	for _, s := range all {
		guesses = slices.Concat(guesses, s.Get("examples").Items, []jsonschema.Value{s.Get("default")}, s.Values())
		for _, variant := range s.Subs("anyOf", "oneOf") {
			guesses = append(guesses, e.of(variant)...)
		}
	}
	if kinds&jsonschema.Object != 0 && kinds != jsonschema.Any {
		guesses = append(guesses, e.objects(all)...)
	}
	for _, s := range all {
		if kinds&jsonschema.String != 0 {
			guesses = append(guesses, scalars(jsonschema.String, texts(s)...)...)
		}
		if kinds&jsonschema.Number != 0 {
			guesses = append(guesses, scalars(jsonschema.Number, numbers(s)...)...)
		}
		if kinds&jsonschema.Array != 0 {
			guesses = append(guesses, e.arrays(s)...)
		}
	}
	return slices.Concat(guesses, scalars(jsonschema.Boolean, "true", "false"), scalars(jsonschema.Null, "null"))
}

func scalars(kind jsonschema.Type, texts ...string) (values []jsonschema.Value) {
	for _, text := range texts {
		values = append(values, jsonschema.Value{Type: kind, Text: text})
	}
	return values
}

// count returns the value of a keyword such as minItems, or 0. No example needs more than maxExample.
func count(s *jsonschema.Schema, keyword string) int {
	n, _ := strconv.ParseFloat(s.Rules[keyword].Text, 64)
	return int(min(n, maxExample))
}

// objects returns objects with the required properties, and then with one more property at a time.
func (e *examples) objects(all []*jsonschema.Schema) (guesses []jsonschema.Value) {
	var required, otherKeys []string
	minKeys := 0
	for _, s := range all {
		required, minKeys = append(required, s.Required()...), max(minKeys, count(s, "minProperties"))
		keys := scalars(jsonschema.String, "key", "key2", "key3")
		if names := s.Sub("propertyNames"); names != nil {
			keys = e.of(names)
		}
		for _, key := range keys {
			otherKeys = append(otherKeys, key.Text)
		}
	}
	object := func(nth int, names ...string) jsonschema.Value {
		v := jsonschema.Value{Type: jsonschema.Object}
		for _, name := range names {
			values := scalars(jsonschema.String, "text")
			if schemas := jsonschema.Property(name, all...); len(schemas) > 0 {
				values = e.of(schemas[0])
			}
			if len(values) > 0 && v.Get(name).Missing() {
				v.Add(name, values[nth%len(values)])
			}
		}
		return v
	}
	for nth := range 3 {
		guesses = append(guesses, object(nth, required...))
	}
	names := required
	for _, name := range slices.Concat(jsonschema.PropertyNames(all...), otherKeys) {
		if !slices.Contains(names, name) && len(names) < len(required)+max(minKeys, 3) {
			names = append(names, name)
			guesses = append(guesses, object(0, names...))
		}
	}
	return guesses
}

func (e *examples) arrays(s *jsonschema.Schema) []jsonschema.Value {
	first, rest := s.Subs("prefixItems"), s.Sub("items")
	array := jsonschema.Value{Type: jsonschema.Array}
	size := 0
	for i := 0; i < max(count(s, "minItems"), len(first), 1) && size <= maxExample; i++ {
		values := scalars(jsonschema.String, "text")
		if i < len(first) {
			values = e.of(first[i])
		} else if rest != nil {
			values = e.of(rest)
		}
		if len(values) == 0 {
			break
		}
		item := values[0]
		if s.Rules["uniqueItems"].IsTrue() {
			item = values[i%len(values)]
		}
		array.Items, size = append(array.Items, item), size+len(item.JSON())
	}
	return []jsonschema.Value{array, {Type: jsonschema.Array}}
}

func texts(s *jsonschema.Schema) (texts []string) {
	length := max(count(s, "minLength"), 1)
	if format := formats.Lookup(s.Get("format").Text); format != nil {
		_, quoted, _ := strings.Cut(format.Want, `such as "`)
		texts = append(texts, strings.TrimSuffix(quoted, `"`))
	}
	if s.Get("contentEncoding").Text == "base64" {
		return []string{strings.Repeat("QUJD", (length+3)/4), ""}
	}
	if pattern, err := syntax.Parse(s.Get("pattern").Text, syntax.Perl); err == nil && pattern.Op != syntax.OpEmptyMatch {
		for _, repeats := range []int{1, 0, 2, 3, length - 1, length} {
			texts = append(texts, matching(pattern, repeats))
		}
	}
	return append(texts, "text", "more", "other", strings.Repeat("x", length), strings.Repeat("y", length), "")
}

// matching returns text that re is likely to match, in which each repetition occurs about repeats times.
func matching(re *syntax.Regexp, repeats int) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for _, r := range "a1A-" {
			for pair := range slices.Chunk(re.Rune, 2) {
				if pair[0] <= r && r <= pair[1] {
					return string(r)
				}
			}
		}
		return string(re.Rune[:min(len(re.Rune), 1)])
	case syntax.OpCapture, syntax.OpAlternate:
		return matching(re.Sub[0], repeats)
	case syntax.OpConcat:
		var text strings.Builder
		for _, sub := range re.Sub {
			text.WriteString(matching(sub, repeats))
		}
		return text.String()
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		n := max(repeats, re.Min)
		if re.Op == syntax.OpPlus {
			n = max(n, 1)
		} else if re.Op == syntax.OpRepeat && re.Max >= 0 {
			n = min(n, re.Max)
		}
		once := matching(re.Sub[0], repeats)
		return strings.Repeat(once, min(n, maxExample/(len(once)+1)+1))
	}
	return ""
}

// numbers returns small numbers, and then numbers at and near the bounds.
func numbers(s *jsonschema.Schema) []string {
	texts := []string{"1", "2", "3", "0"}
	step := cmp.Or(s.Rules["multipleOf"].Rat(), big.NewRat(1, 1))
	low := cmp.Or(s.Rules["minimum"].Rat(), s.Rules["exclusiveMinimum"].Rat())
	high := cmp.Or(s.Rules["maximum"].Rat(), s.Rules["exclusiveMaximum"].Rat())
	add := func(r *big.Rat) {
		digits, _ := r.FloatPrec()
		texts = append(texts, r.FloatString(digits))
	}
	for _, bound := range []*big.Rat{low, high, new(big.Rat)} {
		if bound == nil {
			continue
		}
		steps := new(big.Rat).Quo(bound, step)
		floor := new(big.Int).Div(steps.Num(), steps.Denom())
		for _, offset := range []int64{0, 1, 2, -1} {
			add(new(big.Rat).Mul(step, new(big.Rat).SetInt(new(big.Int).Add(floor, big.NewInt(offset)))))
		}
	}
	if low != nil && high != nil {
		sum := new(big.Rat).Add(low, high)
		add(sum.Quo(sum, big.NewRat(2, 1)))
	}
	return texts
}
