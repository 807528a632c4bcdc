package protobuf

import (
	"cmp"
	"go/token"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/internal/pattern"
	"github.com/mcpgen/mcpgen/internal/protowire"
)

// Rules is what protovalidate asks of one value.
type Rules struct {
	Required    bool // the field must be set or, if it has no presence, must not be zero
	IgnoresZero bool // the other rules do not apply to a zero value

	Keywords annotations.Keywords
	// In and NotIn hold the numbers to which an enum is limited, and those that it must not be.
	In, NotIn []int
	// Unsupported names the rules that no keyword can say.
	Unsupported []string

	// Items is for the items of a list or the values of a map. Either may be nil.
	Items, Keys *Rules
}

// The numbers of fields and enum values in buf/validate/validate.proto.
const (
	protovalidate = 1159 // the option on a message, a oneof or a field

	oneofRequired            = 1
	ruleRequired, ruleIgnore = 25, 27
	ignoreAlways             = 3
	firstPredefined          = 1000
	ruleLT, ruleGT           = 2, 4
	ruleLTE, ruleGTE         = 3, 5
)

// ruleNames names the fields of a message of rules, by their numbers from 1.
type ruleNames string

func (names ruleNames) of(number int) string {
	if all := strings.Fields(string(names)); number <= len(all) && all[number-1] != "-" {
		return all[number-1]
	} else if number >= firstPredefined {
		return "(extension " + strconv.Itoa(number) + ")"
	}
	return "(number " + strconv.Itoa(number) + ")"
}

const (
	ofMessage ruleNames = "- - cel oneof cel_expression"
	ofField   ruleNames = "float double int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string bytes enum - " +
		"repeated map any duration timestamp cel - required - ignore field_mask cel_expression"
	ofTime   ruleNames = "- const lt lte gt gte in not_in example"
	ofNumber ruleNames = "const lt lte gt gte in not_in example example" // the eighth is finite for floats, which always holds
)

// ruleSets names the rules for each type that is not a number.
var ruleSets = map[string]ruleNames{
	"string": "const min_len max_len min_bytes max_bytes pattern prefix suffix contains in not_in email hostname ip ipv4 ipv6 uri uri_ref len " +
		"len_bytes address uuid not_contains well_known_regex strict ip_with_prefixlen ipv4_with_prefixlen ipv6_with_prefixlen " +
		"ip_prefix ipv4_prefix ipv6_prefix host_and_port tuuid example ulid",
	"bytes":      "const min_len max_len pattern prefix suffix contains in not_in ip ipv4 ipv6 len example uuid",
	"bool":       "const example",
	"enum":       "const defined_only in not_in example",
	"repeated":   "min_items max_items unique items",
	"map":        "min_pairs max_pairs - keys values",
	"any":        "- in not_in",
	"field_mask": "const in not_in example",
	"duration":   ofTime,
	"timestamp":  "- const lt lte gt gte lt_now gt_now within example",
}

// countKeywords maps each rule that limits a count to its keywords.
var countKeywords = map[string][]string{
	"string.len": {"minLength", "maxLength"}, "string.min_len": {"minLength"}, "string.max_len": {"maxLength"},
	"repeated.min_items": {"minItems"}, "repeated.max_items": {"maxItems"},
	"map.min_pairs": {"minProperties"}, "map.max_pairs": {"maxProperties"},
}

var boundKeywords = map[string]string{"lt": "exclusiveMaximum", "lte": "maximum", "gt": "exclusiveMinimum", "gte": "minimum"}

func messageRules(m protowire.Message) (names []string) {
	for _, f := range m {
		names = append(names, ofMessage.of(f.Number))
	}
	return slices.Compact(names)
}

func newRules(m protowire.Message) (r Rules) {
	if m.Int(ruleIgnore) == ignoreAlways {
		return r
	}
	r.Required, r.IgnoresZero = m.Int(ruleRequired) != 0, m.Int(ruleIgnore) != 0
	seen := map[int]bool{ruleRequired: true, ruleIgnore: true}
	for _, f := range m {
		if seen[f.Number] {
			continue
		}
		seen[f.Number] = true
		kind := ofField.of(f.Number)
		if numberSyntax[kind] == nil && ruleSets[kind] == "" {
			r.Unsupported = append(r.Unsupported, kind)
			continue
		}
		set := m.Message(f.Number)
		for _, rule := range set {
			name := cmp.Or(ruleSets[kind], ofNumber).of(rule.Number)
			if name != "example" && !r.add(kind, name, rule, set) {
				r.Unsupported = append(r.Unsupported, kind+"."+name)
			}
		}
	}
	r.Unsupported = slices.Compact(r.Unsupported)
	return r
}

func (r *Rules) keyword(name, text string) {
	r.Keywords = append(r.Keywords, annotations.NewKeyword(name, text, token.Position{}))
}

// add translates one of a set of rules for a type, and reports whether it could.
func (r *Rules) add(kind, name string, rule protowire.Field, set protowire.Message) bool {
	if numberSyntax[kind] != nil {
		return r.addNumberRule(numberSyntax[kind], name, rule, set)
	}
	text := string(rule.Bytes)
	switch full := kind + "." + name; full {
	case "string.const", "string.in":
		r.keyword("enum", text)
	case "string.pattern":
		return r.addPattern(text)
	case "string.prefix":
		return r.addPattern("^" + regexp.QuoteMeta(text))
	case "string.suffix":
		return r.addPattern(regexp.QuoteMeta(text) + "$")
	case "string.contains":
		return r.addPattern(regexp.QuoteMeta(text))
	case "string.email", "string.hostname", "string.ipv4", "string.ipv6", "string.uri", "string.uuid":
		if rule.Bits != 0 {
			r.keyword("format", name)
		}
	case "repeated.unique":
		if rule.Bits != 0 {
			r.keyword("uniqueItems", "true")
		}
	case "repeated.items", "map.values":
		r.Items = new(newRules(set.Message(rule.Number)))
	case "map.keys":
		r.Keys = new(newRules(set.Message(rule.Number)))
	case "enum.defined_only": // only names are accepted anyway
	case "enum.const", "enum.in":
		r.In = append(r.In, int(int32(rule.Bits)))
	case "enum.not_in":
		r.NotIn = append(r.NotIn, int(int32(rule.Bits)))
	default:
		for _, keyword := range countKeywords[full] {
			r.keyword(keyword, strconv.FormatUint(min(rule.Bits, math.MaxInt32), 10))
		}
		return countKeywords[full] != nil
	}
	return true
}

// addPattern reports false if the schema's one pattern is taken, or if hosts would read it differently.
func (r *Rules) addPattern(text string) bool {
	if r.Keywords.Has("pattern") || pattern.Check(text) != nil {
		return false
	}
	r.keyword("pattern", text)
	return true
}

func (r *Rules) addNumberRule(format func(uint64) string, name string, rule protowire.Field, set protowire.Message) bool {
	text := format(rule.Bits)
	switch {
	case !annotations.IsNumber(text):
		return false
	case name == "const" || name == "in":
		r.keyword("enum", text)
	case boundKeywords[name] != "" && !isReversed(format, set):
		r.keyword(boundKeywords[name], text)
	default:
		return false
	}
	return true
}

// isReversed reports whether the upper bound is below the lower one, which asks for a value outside them.
func isReversed(format func(uint64) string, set protowire.Message) bool {
	for _, high := range slices.Concat(set.All(ruleLT), set.All(ruleLTE)) {
		for _, low := range slices.Concat(set.All(ruleGT), set.All(ruleGTE)) {
			x, okHigh := new(big.Rat).SetString(format(high.Bits))
			y, okLow := new(big.Rat).SetString(format(low.Bits))
			if okHigh && okLow && x.Cmp(y) < 0 {
				return true
			}
		}
	}
	return false
}

func signed(bits uint64) string   { return strconv.FormatInt(int64(bits), 10) }
func unsigned(bits uint64) string { return strconv.FormatUint(bits, 10) }
func zigzag(bits uint64) string   { return signed(bits>>1 ^ -(bits & 1)) }

// numberSyntax writes the encoded bits of each type of number in decimal.
var numberSyntax = map[string]func(uint64) string{
	"int32": signed, "int64": signed, "sfixed64": signed, "sint32": zigzag, "sint64": zigzag,
	"uint32": unsigned, "uint64": unsigned, "fixed32": unsigned, "fixed64": unsigned,
	"sfixed32": func(bits uint64) string { return signed(uint64(int32(bits))) },
	"double":   func(bits uint64) string { return strconv.FormatFloat(math.Float64frombits(bits), 'g', -1, 64) },
	"float": func(bits uint64) string {
		return strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
	},
}
