package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-faster/jx"
	invopop "github.com/invopop/jsonschema"
)

// htmlEscapes undoes what invopop's marshaler does to <, > and &.
var htmlEscapes = strings.NewReplacer(`\\`, `\\`, `\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// keywordOrder puts what a value is first, then its rules, then its subschemas. Keywords that are not
// listed come before all of these.
var keywordOrder = []string{
	"type", "title", "description", "format", "enum", "minLength", "maxLength", "pattern", "contentEncoding",
	"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf", "not",
	"minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties",
	"default", "examples", "writeOnly", "deprecated", "x-mcp-header",
	"anyOf", "items", "properties", "required", "propertyNames", "additionalProperties", "$defs",
}

func marshal(s *invopop.Schema) (json.RawMessage, error) {
	raw, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	var e jx.Encoder
	err = writeOrdered(&e, jx.DecodeStr(htmlEscapes.Replace(string(raw))))
	return e.Bytes(), err
}

func writeOrdered(e *jx.Encoder, d *jx.Decoder) error {
	type member struct {
		keyword string
		value   jx.Raw
	}
	var members []member
	err := d.Obj(func(d *jx.Decoder, keyword string) error {
		value, err := d.Raw()
		members = append(members, member{keyword, value})
		return err
	})
	slices.SortStableFunc(members, func(a, b member) int {
		return slices.Index(keywordOrder, a.keyword) - slices.Index(keywordOrder, b.keyword)
	})
	e.ObjStart()
	defer e.ObjEnd()
	for i := 0; i < len(members) && err == nil; i++ {
		keyword, value := members[i].keyword, members[i].value
		e.FieldStart(keyword)
		switch inside := jx.DecodeBytes(value); {
		case keyword == "properties" || keyword == "$defs":
			e.ObjStart()
			err = inside.Obj(func(d *jx.Decoder, name string) error {
				e.FieldStart(name)
				return writeOrdered(e, d)
			})
			e.ObjEnd()
		case keyword == "anyOf":
			e.ArrStart()
			err = inside.Arr(func(d *jx.Decoder) error { return writeOrdered(e, d) })
			e.ArrEnd()
		case value.Type() == jx.Object && keyword != "default":
			err = writeOrdered(e, inside)
		default:
			e.Raw(value)
		}
	}
	return err
}
