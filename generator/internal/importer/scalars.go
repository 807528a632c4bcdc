package importer

import (
	"cmp"
	"go/types"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

var stringTypes = map[string]goType{"date-time": known{"time", "Time"}, "date": known{model.RuntimePath, "Date"}}

func (m *mapper) text(choices []choice) goType {
	c := choices[0]
	format, encoding := jsonschema.First("format", c...).Text, jsonschema.First("contentEncoding", c...).Text
	plain := len(choices) == 1 && !slices.ContainsFunc(c, func(s *jsonschema.Schema) bool { return s.Has("pattern", "minLength", "maxLength") })
	switch {
	case plain && encoding == "base64" && (format == "" || format == "byte"):
		return bytesType
	case encoding != "":
		m.inexact = true // no tag can express an encoding
	}
	if typ := stringTypes[format]; typ != nil && plain && !m.forwards {
		return typ
	}
	return stringType
}

var maxInt64 = big.NewRat(math.MaxInt64, 1)

// number returns a Go type that can hold every number that the schema lists, and some number within its bounds.
func (m *mapper) number(choices []choice, kind jsonschema.Type) goType {
	c := shared(choices)
	var least, most *big.Rat
	for _, s := range c {
		least = cmp.Or(least, s.Rules["minimum"].Rat())
		most = cmp.Or(most, s.Rules["maximum"].Rat(), s.Rules["exclusiveMaximum"].Rat())
	}
	basic := types.Int64
	switch {
	case kind != jsonschema.Integer:
		basic = types.Float64
	case least == nil || least.Sign() < 0:
	// A server publishes a uint64 as a minimum of 0 with no maximum, and its client needs the whole range.
	case most != nil && most.Cmp(maxInt64) > 0, m.client && least.Sign() == 0 && most == nil:
		basic = types.Uint64
	}
	keywords, values := m.assertions(c, kind), m.values(choices)
	for name, literals := range map[string][]jsonschema.Value{"enum": values, "default": {jsonschema.First("default", c...)}, "example": jsonschema.First("examples", c...).Items} {
		for _, literal := range literals {
			if literal.Type == jsonschema.Number {
				keywords = append(keywords, keyword(name, literal.Text))
			}
		}
	}
	if !model.Takes(basic, keywords) || basic == types.Float64 && slices.ContainsFunc(values, isRounded) {
		m.inexact = true
		return known{"encoding/json", "Number"}
	}
	return known{name: types.Typ[basic].Name()}
}

// isRounded reports whether converting a number to float64 and back would change it.
func isRounded(number jsonschema.Value) bool {
	float, err := strconv.ParseFloat(number.Text, 64)
	return err != nil || !jsonschema.Equal(number, jsonschema.Value{Type: jsonschema.Number, Text: strconv.FormatFloat(float, 'g', -1, 64)})
}
