package annotations

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/mcpgen/mcpgen/internal/pattern"
)

// KeywordSpec describes a keyword of the jsonschema tag, //mcp:schema and //mcp:param.
type KeywordSpec struct {
	Name  string
	Value *Syntax
	Suits Kinds
	Help  string

	CopyTo       Schemas // the schemas that get the keyword as it is written
	ExtensionKey string  // its name there, if JSON Schema has no such keyword
	Bound        Bound
	Repeats      bool
	FieldOnly    bool // it describes a field or parameter, and so cannot stand on a type
}

// Schemas says which schemas a keyword is copied to. If it is copied to none, package model acts on it.
type Schemas int

// Output schemas have no constraints, since a server cannot take back what its function has done.
const (
	InputSchemas Schemas = iota + 1
	AllSchemas
)

// Bound says which end of a range a keyword limits. Its sign is the direction in which the range gets narrower.
type Bound int

// The two ends of a range. Other keywords have the Bound 0.
const (
	Lower Bound = 1
	Upper Bound = -1
)

// KeywordSpecs holds every keyword, in the order of the reference. Parsing, the
// check against the value's type, the schemas and the reference all come from these rows.
var KeywordSpecs = []KeywordSpec{
	{Name: "title", Value: prose, Suits: All, CopyTo: AllSchemas, Help: "A short label."},
	{Name: "description", Value: prose, Suits: All, Help: "Replaces the doc comment. So does the `jsonschema_description` tag."},
	{Name: "type", Value: kindName, Suits: All,
		Help: "The JSON type of a value with its own marshalers, of an `any`, or of any interface in a result: `string`, `integer`, `number`, `boolean`, `array`, `object` or `any`."},
	{Name: "format", Value: oneWord, Suits: String, CopyTo: AllSchemas, Help: "A format. One that mcpgen does not know is published but not enforced."},
	{Name: "pattern", Value: regex, Suits: String, CopyTo: InputSchemas, Help: "A regular expression to be found in the string; anchor it with `^` and `$`."},
	{Name: "minLength", Value: count, Suits: String, CopyTo: InputSchemas, Bound: Lower, Help: "The fewest characters (code points)."},
	{Name: "maxLength", Value: count, Suits: String, CopyTo: InputSchemas, Bound: Upper, Help: "The most characters (code points)."},
	{Name: "minimum", Value: decimal, Suits: Numeric, CopyTo: InputSchemas, Bound: Lower, Help: "The least value."},
	{Name: "maximum", Value: decimal, Suits: Numeric, CopyTo: InputSchemas, Bound: Upper, Help: "The greatest value."},
	{Name: "exclusiveMinimum", Value: decimal, Suits: Numeric, CopyTo: InputSchemas, Bound: Lower, Help: "The value must be greater than this."},
	{Name: "exclusiveMaximum", Value: decimal, Suits: Numeric, CopyTo: InputSchemas, Bound: Upper, Help: "The value must be less than this."},
	{Name: "multipleOf", Value: decimal, Suits: Numeric, CopyTo: InputSchemas, Help: "The value must be a multiple of this, in exact decimal arithmetic."},
	{Name: "minItems", Value: count, Suits: Array, CopyTo: InputSchemas, Bound: Lower, Help: "The fewest items."},
	{Name: "maxItems", Value: count, Suits: Array, CopyTo: InputSchemas, Bound: Upper, Help: "The most items."},
	{Name: "uniqueItems", Value: flag, Suits: Array, CopyTo: InputSchemas, Help: "No two items are equal."},
	{Name: "minProperties", Value: count, Suits: Object, CopyTo: InputSchemas, Bound: Lower, Help: "The fewest keys."},
	{Name: "maxProperties", Value: count, Suits: Object, CopyTo: InputSchemas, Bound: Upper, Help: "The most keys."},
	{Name: "enum", Value: literal, Suits: String | Numeric, Repeats: true, Help: "One allowed value; repeat it for each."},
	{Name: "default", Value: literal, Suits: All, Repeats: true, Help: "The value of a field that is left out. On a slice, give JSON or repeat it for each item."},
	{Name: "example", Value: literal, Suits: All, Repeats: true, Help: "A valid value. The first also appears in error messages."},
	{Name: "required", Value: flag, Suits: All, Help: "Must be sent, even if it is a pointer or has `omitempty`."},
	{Name: "nullable", Value: flag, Suits: All, CopyTo: InputSchemas, Help: "Accepts `null`, as the zero value."},
	{Name: "readOnly", Value: flag, Suits: All, Help: "Left out of the input."},
	{Name: "writeOnly", Value: flag, Suits: All, CopyTo: InputSchemas, Help: "Left out of results, and never echoed or logged."},
	{Name: "deprecated", Value: flag, Suits: All, CopyTo: AllSchemas, Help: "Tells clients to avoid it."},
	{Name: "alias", Value: oneWord, Suits: All, Repeats: true, FieldOnly: true, Help: "A former name of the field or parameter. It is still accepted, but not published."},
	{Name: "header", Value: oneWord, Suits: String | Integer | Boolean, CopyTo: InputSchemas, ExtensionKey: "x-mcp-header",
		Help: "Has HTTP clients repeat a tool's argument in the header `Mcp-Param-NAME`, for proxies to route by."},
	{Name: "name", Value: oneWord, Suits: All, Help: "In `//mcp:param` only: the argument's name."},
	{Name: "-", Value: flag, Suits: All, FieldOnly: true, Help: "Alone in a tag: left out of both input and results."},
}

// Syntax is the form of a keyword's value.
type Syntax struct {
	Usage string // how the reference shows the value; empty for a flag

	parse  func(k *Keyword) error // checks k.Text and may tidy it; nil if any text will do
	isJSON bool                   // the text is a JSON number or boolean, rather than a string
}

var (
	flag     = &Syntax{parse: parseFlag, isJSON: true}
	count    = &Syntax{Usage: "COUNT", parse: parseCount, isJSON: true}
	decimal  = &Syntax{Usage: "NUMBER", parse: parseDecimal, isJSON: true}
	oneWord  = &Syntax{Usage: "NAME", parse: parseWord}
	kindName = &Syntax{Usage: "NAME", parse: parseKindName}
	regex    = &Syntax{Usage: "REGEXP", parse: parseRegex}
	prose    = &Syntax{Usage: "TEXT"}
	literal  = &Syntax{Usage: "VALUE"} // plain text for a string and JSON otherwise, so package model checks it
)

// require returns an error that says what the value should be, unless ok is true.
func (k *Keyword) require(ok bool, want string) error {
	if ok {
		return nil
	}
	return fmt.Errorf("%s cannot be %q; give it %s", k.Name, k.Text, want)
}

func parseFlag(k *Keyword) error {
	return k.require(k.Text == "true" || k.Text == "false", "no value, true or false")
}

func parseCount(k *Keyword) error {
	n, err := strconv.ParseUint(k.Text, 10, 31)
	if err == nil {
		k.Text = strconv.FormatUint(n, 10)
	}
	return k.require(err == nil, "a whole number from 0 to "+strconv.Itoa(math.MaxInt32))
}

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]{0,400})(\.[0-9]{1,400})?([eE][-+]?[0-9]{1,3})?$`)
	wordSyntax = regexp.MustCompile(`^[^\s,"\\]+$`)
)

// IsNumber reports whether text is a JSON number that is small enough to compute with cheaply.
func IsNumber(text string) bool { return jsonNumber.MatchString(text) }

func parseDecimal(k *Keyword) error {
	return k.require(IsNumber(k.Text), "a number as JSON writes it, such as 0.5")
}

func parseWord(k *Keyword) error { return k.require(wordSyntax.MatchString(k.Text), "one word") }

func parseKindName(k *Keyword) error {
	return k.require(KindNames[k.Text] != 0, "string, integer, number, boolean, array, object or any")
}

// errPattern marks the errors that are reported under the rule "pattern".
var errPattern = errors.New("pattern")

func parseRegex(k *Keyword) error {
	if err := pattern.Check(k.Text); err != nil {
		return fmt.Errorf("%w %s: %w", errPattern, k.Text, err)
	}
	return nil
}
