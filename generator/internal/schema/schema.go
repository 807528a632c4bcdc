// Package schema turns the model's values into JSON Schemas. It checks each schema against its own
// defaults and examples, and against what hosts accept.
package schema

import (
	"encoding/json"
	"go/token"
	"regexp"
	"slices"
	"strconv"

	invopop "github.com/invopop/jsonschema"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// origin says which part of the Go source a subschema came from.
type origin struct {
	value   *model.Value
	pointer string
	chain   *diag.Chain
	allowed []string
	// isClosed means that the structs of a result refuse other keys, as those of arguments always do.
	isClosed bool

	field        *model.Field // the innermost field that holds the value
	fieldPointer string
	messagePos   token.Position // where the user's code has the protobuf message around the value, if there is one
}

func (at origin) to(v *model.Value, tokens ...string) origin {
	at.pointer = jsonschema.Join(at.pointer, tokens...)
	if !at.messagePos.IsValid() && model.IsMessageType(v.Go) {
		at.messagePos = v.Pos
	}
	at.value, at.allowed = v, append(slices.Clip(at.allowed), v.Allowed...)
	return at
}

func (at origin) report(diags *diag.List, f diag.Finding) {
	// Nobody edits a .pb.go file, and a large message would get the same warning dozens of times.
	if f.Rule.Severity == diag.Warning && at.messagePos.IsValid() {
		f.Pos = at.messagePos
	}
	if f.Rule.Severity == diag.Error || !slices.Contains(at.allowed, f.Rule.Name) {
		diags.Add(f, at.chain)
	}
}

// builder makes one schema.
type builder struct {
	diags   *diag.List
	input   bool
	defs    invopop.Definitions
	names   map[*model.Def]string
	origins []origin // of every node that has rules
	broken  bool     // some value has an error, which has been reported
}

func (b *builder) root(at origin) *invopop.Schema {
	b.defs, b.names = invopop.Definitions{}, map[*model.Def]string{}
	s := b.value(at, true)
	s.Description, s.Definitions = "", b.defs // the entry has its own description
	return s
}

func (b *builder) value(at origin, isRoot bool) *invopop.Schema {
	v := at.value
	for _, f := range v.Findings {
		at.report(b.diags, f)
	}
	switch shape := v.Shape.(type) {
	case model.Pointer, model.Wrapper:
		return b.value(at.to(v.Parts()[0]), isRoot)
	case model.Nullable:
		if shape.Elem.Kind() == annotations.Any || shape.Elem.Inner().Rules.Keywords.Is("nullable") {
			return b.value(at.to(shape.Elem), false)
		}
		return orNull(b.value(at.to(shape.Elem, "anyOf", "0"), false))
	}
	nullable := v.Rules.Keywords.Is("nullable") && !isRoot && v.Kind() != annotations.Any
	if nullable {
		at.pointer += "/anyOf/0"
	}
	b.origins, b.broken = append(b.origins, at), b.broken || v.Broken()
	s := applyRules(b.shape(at, isRoot), v)
	if nullable {
		return orNull(s)
	}
	if scalar, _ := v.Shape.(model.Scalar); !b.input && scalar.Fallback() != 0 {
		return orType(s, scalar.Fallback().String())
	}
	return s
}

func orNull(s *invopop.Schema) *invopop.Schema { return orType(s, "null") }

// orType also allows another type. It moves the annotations to the outer schema, where hosts look for them.
func orType(s *invopop.Schema, other string) *invopop.Schema {
	outer := &invopop.Schema{AnyOf: []*invopop.Schema{s, {Type: other}}}
	outer.Title, s.Title = s.Title, ""
	outer.Description, s.Description = s.Description, ""
	outer.Default, s.Default = s.Default, nil
	outer.Deprecated, s.Deprecated = s.Deprecated, false
	outer.WriteOnly, s.WriteOnly = s.WriteOnly, false
	return outer
}

func (b *builder) shape(at origin, isRoot bool) *invopop.Schema {
	v := at.value
	s := &invopop.Schema{Type: v.Kind().String()}
	switch shape := v.Shape.(type) {
	case model.Scalar:
		b.scalar(s)
	case model.List:
		s.Items = b.value(at.to(shape.Elem, "items"), false)
	case model.Map:
		s.Properties = invopop.NewProperties()
		s.AdditionalProperties = b.value(at.to(shape.Elem, "additionalProperties"), false)
		if key := shape.Key; key.Rules.Keywords != nil || key.Rules.Enum != nil || key.Rules.Excluded != nil || key.Findings != nil {
			s.PropertyNames = b.value(at.to(key, "propertyNames"), false)
		}
	case model.Object:
		b.object(s, shape, at)
	case model.Union:
		s.Type = ""
		for i, variant := range shape.Variants {
			s.AnyOf = append(s.AnyOf, b.value(at.to(variant.Value, "anyOf", strconv.Itoa(i)), false))
		}
	case *model.Def:
		if !shape.Recursive || isRoot {
			return b.body(at.to(shape.Body))
		}
		return &invopop.Schema{Ref: "#/$defs/" + b.define(shape, at)}
	}
	return s
}

func (b *builder) body(at origin) *invopop.Schema {
	b.broken = b.broken || at.value.Broken()
	for _, f := range at.value.Findings {
		at.report(b.diags, f)
	}
	return applyRules(b.shape(at, false), at.value)
}

var notInRef = regexp.MustCompile(`[^A-Za-z0-9_]`)

// define adds a recursive type to $defs, under a name that depends on this schema alone.
func (b *builder) define(def *model.Def, at origin) string {
	if name, ok := b.names[def]; ok {
		return name
	}
	base := notInRef.ReplaceAllString(def.Name, "_")
	name := base
	for n := 2; b.defs[name] != nil; n++ {
		name = base + strconv.Itoa(n)
	}
	b.names[def], b.defs[name] = name, new(invopop.Schema)
	at.pointer = ""
	*b.defs[name] = *b.body(at.to(def.Body, "$defs", name))
	return name
}

func (b *builder) scalar(s *invopop.Schema) {
	switch s.Type {
	case "any":
		s.Type, s.Description = "", anyDescription
	case "array":
		s.Items = &invopop.Schema{Description: anyDescription}
	case "object":
		s.Properties = invopop.NewProperties()
		s.AdditionalProperties = &invopop.Schema{Description: anyDescription}
	}
}

// anyDescription keeps a schema from being empty, which would be written as true.
const anyDescription = "Any JSON value."

func (b *builder) object(s *invopop.Schema, object model.Object, at origin) {
	s.Properties = invopop.NewProperties()
	if b.input || at.isClosed {
		s.AdditionalProperties = invopop.FalseSchema
	}
	b.checkAliases(object, at)
	for _, required := range []bool{true, false} {
		for _, f := range object.Fields {
			if f.Required != required {
				continue
			}
			field := at.to(f.Value, "properties", f.Name)
			field.chain, field.field, field.fieldPointer = at.chain.To(f.Link), f, field.pointer
			s.Properties.Set(f.Name, b.value(field, false))
			if required {
				s.Required = append(s.Required, f.Name)
			}
		}
	}
}

func applyRules(s *invopop.Schema, v *model.Value) *invopop.Schema {
	rules := v.Rules
	if rules.Description != "" {
		s.Description = rules.Description
	}
	for _, value := range rules.Enum {
		s.Enum = append(s.Enum, value)
	}
	for _, example := range rules.Examples {
		s.Examples = append(s.Examples, example.JSON)
	}
	if rules.Default != nil {
		s.Default = rules.Default.JSON
	}
	if rules.Excluded != nil {
		s.Not = &invopop.Schema{Const: rules.Excluded}
	}
	if rules.Base64 {
		s.ContentEncoding = "base64"
	}
	for _, k := range rules.Keywords {
		switch {
		case k.Name == "nullable": // orNull publishes it
		case k.ExtensionKey != "":
			if s.Extras == nil {
				s.Extras = map[string]any{}
			}
			s.Extras[k.ExtensionKey] = k.JSON()
		default:
			// This sets the field of s that has the keyword's name. The keyword's syntax has been checked.
			_ = json.Unmarshal([]byte(`{"`+k.Name+`":`+string(k.JSON())+`}`), s)
		}
	}
	return s
}
