package publish

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// GuaranteesFormat reports whether results publish a format, if their Go type has it.
// Hosts disagree on the others, and reject a result such as root@localhost after the tool has run.
func GuaranteesFormat(name string) bool {
	return name == "date" || name == "date-time" || name == "uuid"
}

// quotedIntegers describes the root of an output schema that has an integer which may be sent as a string.
// It also tells such a schema from another server's, in which the string could be any text.
const quotedIntegers = "Huge integers are quoted."

// Output returns the output schema that hosts are sent in place of the contract's.
// loose holds the JSON Pointers of the values whose Go type can write more than the contract
// says: integers that can pass 2^53, and strings whose format comes only from a tag.
func Output(contract json.RawMessage, loose map[string]bool) json.RawMessage {
	quotes := false
	published := rewrite(contract, func(s *schema, pointer string) {
		if loose[pointer] || !GuaranteesFormat(s.Get("format").Text) {
			remove(s, "format")
		}
		if enum := s.Get("enum"); loose[pointer] && s.Get("type").Text == "integer" && (enum.Missing() || isLarge(enum)) {
			allowQuotes(s)
			quotes = true
		}
	})
	if !quotes {
		return published
	}
	return slices.Concat(published[:len(published)-1], []byte(`,"description":"`+quotedIntegers+`"}`))
}

// allowQuotes makes an integer's schema accept a string too. A list of types would be shorter, but some hosts refuse it.
func allowQuotes(s *schema) {
	integer := object("type", s.Get("type"))
	if enum := s.Get("enum"); !enum.Missing() {
		integer.Add("enum", enum)
	}
	remove(s, "type", "enum")
	s.Add("anyOf", schema{Type: jsonschema.Array, Items: []schema{integer, object("type", jsonschema.NewString("string"))}})
}

// Restore undoes the changes of shape that publishing made to a listed schema, so that a
// client made from it gets integers and closed objects. It cannot bring back withheld rules.
// A schema that mcpgen did not publish is returned as it is.
func Restore(listed json.RawMessage) json.RawMessage {
	if !bytes.Contains(listed, []byte(quotedIntegers)) && !bytes.Contains(listed, []byte(noOtherKeys)) {
		return listed
	}
	quotes := false
	return rewrite(listed, func(s *schema, pointer string) {
		if pointer == "" && s.Get("description").Text == quotedIntegers {
			remove(s, "description")
			quotes = true
		}
		if choices := s.Get("anyOf").Items; quotes && len(choices) == 2 && choices[0].Get("type").Text == "integer" && choices[1].Get("type").Text == "string" {
			remove(s, "anyOf")
			s.Members = slices.Concat(choices[0].Members, s.Members)
		}
		if others := s.Find("/additionalProperties"); others != nil && others.Get("description").Text == noOtherKeys {
			*others = jsonschema.NewBoolean(false)
		}
	})
}
