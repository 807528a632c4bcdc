package emit

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// This file emits what the runtime needs to know about arguments, so that it never has to search a schema.

// addArguments lists the arguments of a prompt, template or completion. Only a prompt's are shown to users.
func (f *file) addArguments(fields *keyed, input *model.Value, shown bool) {
	addList(fields, "Arguments", f.bind("Argument"), schema.Arguments(f.schemas[input]), func(a bind.Argument) jen.Code {
		var argument keyed
		argument.addText("Name", a.Name)
		if shown {
			argument.addText("Title", a.Title)
			argument.addText("Description", a.Description)
		}
		f.addFlag(&argument, "Required", a.Required)
		f.addFlag(&argument, "IsList", a.IsList)
		f.addFlag(&argument, "HasPattern", a.HasPattern && !shown)
		return jen.Values(argument...)
	})
}

func (f *file) addHeaders(fields *keyed, raw json.RawMessage) {
	addList(fields, "Headers", f.bind("Header"), bind.HeadersIn(raw), func(h bind.Header) jen.Code {
		var header keyed
		header.addText("Name", h.Name)
		f.addStrings(&header, "Path", h.Path)
		return jen.Values(header...)
	})
}

// loggable returns the arguments that cannot be or hold a write-only value, as bind.Names.
func loggable(raw json.RawMessage) string {
	tree, _ := jsonschema.Parse(raw) // a schema that could not be made is missing, and has none
	// An older draft ignores the keywords beside a $ref, but a secret that is marked there is still one.
	lenient, exact := jsonschema.Read(tree), jsonschema.ReadDraft(tree)
	names := jsonschema.PropertyNames(jsonschema.Possible(exact)...)
	for _, root := range []*jsonschema.Schema{lenient, exact} {
		if slices.ContainsFunc(jsonschema.Reachable(root), isWriteOnly) {
			secrets := jsonschema.SecretNames(root)
			names = slices.DeleteFunc(names, func(name string) bool { return secrets[name] || mayHoldSecret(root, name) })
		}
	}
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return strings.Contains(name, ",") }), ",")
}

func isWriteOnly(s *jsonschema.Schema) bool { return s.Get("writeOnly").IsTrue() }

func mayHoldSecret(root *jsonschema.Schema, argument string) bool {
	return slices.ContainsFunc(jsonschema.Possible(root), func(s *jsonschema.Schema) bool {
		applied := jsonschema.Property(argument, s)
		if applied == nil {
			applied = s.Subs("unevaluatedProperties")
		}
		return isWriteOnly(s) || slices.ContainsFunc(applied, func(s *jsonschema.Schema) bool {
			return slices.ContainsFunc(jsonschema.Reachable(s), isWriteOnly)
		})
	})
}

// The part of JSON Schema that a form can have.
var (
	formKeywords = []string{
		"type", "title", "description", "default", "enum", "enumNames", "oneOf", "items", "format",
		"minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems",
	}
	formFormats = []string{"email", "uri", "date", "date-time"}
)

// form returns an answer's schema without the keywords for which clients refuse a form.
func form(raw json.RawMessage) string {
	tree, _ := jsonschema.Parse(raw) // a schema that could not be made has been reported
	tree.Members = slices.DeleteFunc(tree.Members, func(m jsonschema.Member) bool {
		return m.Key != "type" && m.Key != "properties" && m.Key != "required"
	})
	properties := tree.Get("properties").Members
	for i := range properties {
		properties[i].Value.Members = slices.DeleteFunc(properties[i].Value.Members, func(m jsonschema.Member) bool {
			return !slices.Contains(formKeywords, m.Key) || m.Key == "format" && !slices.Contains(formFormats, m.Value.Text)
		})
		offerNumbersAsStrings(&properties[i].Value)
	}
	return tree.JSON()
}

// offerNumbersAsStrings rewrites a form's field if it is an enum of numbers, since only
// a string field can have choices. The runtime converts the answer back.
func offerNumbersAsStrings(field *jsonschema.Value) {
	choices := field.Get("enum").Items
	if len(choices) == 0 || choices[0].Type != jsonschema.Number {
		return
	}
	for i := range choices {
		choices[i].Type = jsonschema.String
	}
	field.Members = slices.DeleteFunc(field.Members, func(m jsonschema.Member) bool { return m.Key == "minimum" || m.Key == "maximum" })
	for i, m := range field.Members {
		switch m.Key {
		case "type":
			field.Members[i].Value = jsonschema.NewString("string")
		case "default":
			field.Members[i].Value.Type = jsonschema.String
		}
	}
}
