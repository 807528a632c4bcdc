package publish

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/pattern"
)

// Input returns the input schema that hosts are sent in place of an enforced one.
func Input(enforced json.RawMessage) json.RawMessage {
	return rewrite(enforced, func(s *schema, pointer string) {
		// A value that may be null has its description and default outside the anyOf, and its rules inside.
		rules := s
		if isNullable(*s) {
			rules = s.Find("/anyOf/0")
		}
		if !strings.HasSuffix(pointer, "/anyOf/0") {
			addNote(s, *rules)
		}
		isString := s.Get("type").Text == "string"
		s.Members = slices.DeleteFunc(s.Members, func(m jsonschema.Member) bool {
			// Protobuf's 64-bit integers are strings, and only mcpgen applies bounds to those.
			return isWithheld(m.Key, m.Value) || isString && (m.Key == "minimum" || m.Key == "maximum")
		})
		keepOptional(s)
	})
}

// Withholds reports whether a schema has a rule that [Input] would leave out.
func Withholds(input json.RawMessage) (found bool) {
	rewrite(input, func(s *schema, _ string) {
		found = found || slices.ContainsFunc(s.Members, func(m jsonschema.Member) bool { return isWithheld(m.Key, m.Value) })
	})
	return found
}

func isNullable(s schema) bool {
	choices := s.Get("anyOf").Items
	return len(choices) == 2 && choices[1].Get("type").Text == "null"
}

// isWithheld reports whether a known host refuses or misjudges a keyword with this value.
func isWithheld(keyword string, value jsonschema.Value) bool {
	isNumber := func(v jsonschema.Value) bool { return v.Type == jsonschema.Number }
	switch keyword {
	case "enum": // Gemini fails the request on numbers.
		return slices.ContainsFunc(value.Items, isNumber)
	case "exclusiveMinimum", "exclusiveMaximum": // Gemini fails the request.
		return true
	case "multipleOf": // Gemini CLI and LangChain divide in floating point, and refuse 19.99 for 0.01.
		return isNumber(value) && !jsonschema.ParseDecimal(value.Text).IsInteger() || isLarge(value)
	case "minimum", "maximum": // Anthropic's and OpenAI's APIs refuse 64-bit bounds.
		return isLarge(value)
	case "default", "examples": // The model would be shown a rounded number.
		return isLarge(value)
	case "pattern":
		return !pattern.Portable(value.Text)
	case "not": // OpenAI Agents cannot make a strict schema of it.
		return !value.Get("const").Missing()
	}
	return false
}

// noOtherKeys stands for "additionalProperties": false in the object that [keepOptional] opens.
const noOtherKeys = "No others are accepted."

// keepOptional stops hosts from making a strict schema of an object in which null
// and absence mean different things. A strict schema requires every property, and
// a model with nothing to say would send null, which clears a runtime.Nullable.
// No open object can be made strict, so OpenAI Agents passes this one on as it is.
func keepOptional(s *schema) {
	others := s.Find("/additionalProperties")
	if others == nil || !others.IsFalse() {
		return
	}
	required := s.Get("required").Texts()
	for _, p := range s.Get("properties").Members {
		isUntyped := p.Value.Get("type").Missing() && p.Value.Get("anyOf").Missing() && p.Value.Get("$ref").Missing()
		if (isNullable(p.Value) || isUntyped) && !slices.Contains(required, p.Key) {
			*others = object("type", jsonschema.NewString("string")) // The Inspector warns of a schema without a type.
			describe(others, noOtherKeys)
			return
		}
	}
}
