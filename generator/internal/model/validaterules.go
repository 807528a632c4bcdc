package model

import (
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
)

// urlAuthority matches those authorities of RFC 3986 that net/url accepts.
const urlAuthority = `//([^/?#@]*@)?([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?([/?#]|$)`

// notFileScheme matches any scheme but "file", without the lookahead that RE2 lacks.
const notFileScheme = `(([^:Ff]|[Ff]([^:Ii]|[Ii]([^:Ll]|[Ll]([^:Ee]|[Ee][^:]))))[^:]*|[^:]{1,3})`

// stringRules maps the validator's rules for strings to keywords. The keywords
// never accept a value that the rule would refuse. A pattern is stored in users'
// contracts, so a change to one needs a row in formerPatterns, in package contract.
var stringRules = map[string]string{
	"email":            `format=email,pattern=^[^"]+@([A-Za-z0-9-]+\.)+[A-Za-z]([A-Za-z0-9-]*[A-Za-z])?$`,
	"url":              `format=uri,pattern=^` + notFileScheme + `:(` + urlAuthority + `|[^/?#])|^[Ff][Ii][Ll][Ee]:(//[\w.-]*)?/[^/?#]`,
	"http_url":         `format=uri,pattern=^[Hh][Tt][Tt][Pp][Ss]?:` + urlAuthority,
	"uri":              `format=uri,pattern=^[^:]+:(` + urlAuthority + `|///|/?[^/])`,
	"uuid":             "format=uuid",
	"uuid_rfc4122":     "format=uuid",
	"uuid4":            `format=uuid,pattern=^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`,
	"ipv4":             "format=ipv4",
	"ipv6":             `format=ipv6,pattern=^[0:]*([1-9A-Ea-e]|[Ff]{1,3}([^Ff]|$)|$)`, // excludes IPv4-mapped addresses
	"hostname_rfc1123": "format=hostname",
	"hostname":         `format=hostname,pattern=^[A-Za-z]`,
	"alpha":            `pattern=^[A-Za-z]+$`,
	"alphanum":         `pattern=^[A-Za-z0-9]+$`,
	"number":           `pattern=^[0-9]+$`,
	"numeric":          `pattern=^[-+]?[0-9]+(\.[0-9]+)?$`,
	"hexadecimal":      `pattern=^(0[xX])?[0-9A-Fa-f]+$`,
	"ascii":            `pattern=^[\x00-\x7f]*$`,
	"printascii":       `pattern=^[ -~]*$`,
	"e164":             `pattern=^\+[1-9][0-9]{7,14}$`,

	"datetime=2006-01-02":                "format=date",
	"datetime=2006-01-02T15:04:05Z07:00": "format=date-time,pattern=T[0-9:]{6}[0-5][^z]*$", // requires upper-case letters, and excludes leap seconds
}

var (
	oneOfWords   = regexp.MustCompile(`'[^']*'|\S+`)
	paramEscapes = strings.NewReplacer("0x2C", ",", "0x7C", "|")
)

// translate returns the keywords for one rule, or false if there are none that mean the same.
func (r *resolver) translate(v *Value, rule string) (annotations.Keywords, bool) {
	kind := v.Kind()
	if !sameInGoAndJSON(v) || strings.Contains(rule, "|") {
		return nil, false
	}
	name, param, _ := strings.Cut(rule, "=")
	param = paramEscapes.Replace(param)
	keyword := func(name, text string) annotations.Keyword {
		return annotations.NewKeyword(name, text, token.Position{})
	}
	affixes := map[string][2]string{"startswith": {"^", ""}, "endswith": {"", "$"}, "contains": {}}
	affix, isAffix := affixes[name]
	list, _ := v.Shape.(List)
	switch {
	case kind == annotations.String && stringRules[rule] != "":
		return r.inferred(stringRules[rule]), true
	case kind&annotations.Numeric != 0 && (rule == "number" || rule == "numeric"), kind == annotations.Boolean && rule == "boolean":
		return nil, true
	case kind == annotations.String && isAffix:
		return annotations.Keywords{keyword("pattern", affix[0]+regexp.QuoteMeta(param)+affix[1])}, true
	case kind == annotations.String && name == "eq" && !strings.ContainsAny(param, ",|"):
		return annotations.Keywords{keyword("enum", param)}, true
	case kind&(annotations.String|annotations.Integer) != 0 && name == "oneof" && param != "":
		var values annotations.Keywords
		for _, word := range oneOfWords.FindAllString(param, -1) {
			values = append(values, keyword("enum", strings.ReplaceAll(word, "'", "")))
		}
		return values, true
	case rule == "unique" && list.Elem != nil && sameInGoAndJSON(list.Elem.Inner()) && list.Elem.Kind()&(annotations.String|annotations.Integer|annotations.Boolean) != 0:
		return annotations.Keywords{keyword("uniqueItems", "true")}, true
	}
	text, ok := boundRule(name, param, kind)
	return r.inferred(text), ok
}

// sameInGoAndJSON reports whether v's Go value, which the validator checks, is the same as its JSON value.
func sameInGoAndJSON(v *Value) bool {
	switch s := v.Shape.(type) {
	case Scalar:
		return !s.Quoted && slices.Contains([]string{"String", "Int", "Float", "Bool"}, s.Codec)
	case List, Map:
		return true
	}
	return false
}

// boundRule translates min, max, len, eq, gt, gte, lt and lte.
func boundRule(name, param string, kind annotations.Kinds) (keywords string, ok bool) {
	low, high := boundKeyword(annotations.Lower, kind), boundKeyword(annotations.Upper, kind)
	count, err := strconv.ParseUint(param, 10, 30)
	isCount := kind&annotations.Numeric == 0
	if low == "" || !annotations.IsNumber(param) || isCount && (err != nil || name == "lt" && count == 0) {
		return "", false
	}
	switch {
	case name == "min" || name == "gte":
		return low + "=" + param, true
	case name == "max" || name == "lte":
		return high + "=" + param, true
	case name == "len" || name == "eq":
		return low + "=" + param + "," + high + "=" + param, true
	case name == "gt" && isCount:
		return low + "=" + strconv.FormatUint(count+1, 10), true
	case name == "lt" && isCount:
		return high + "=" + strconv.FormatUint(count-1, 10), true
	case name == "gt":
		return "exclusiveMinimum=" + param, true
	case name == "lt":
		return "exclusiveMaximum=" + param, true
	}
	return "", false
}
