package openapi

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

func ofType(name string) jsonschema.Value {
	return newObject().With("type", jsonschema.NewString(name))
}

// typeNames returns the types that a schema declares. In YAML, an unquoted null is a value and not a name.
func typeNames(schema jsonschema.Value) []string {
	if declared := schema.Get("type"); declared.Text != "" {
		return []string{declared.Text}
	}
	return schema.Get("type").Texts()
}

func allowsNull(schema jsonschema.Value) bool {
	return schema.Get("nullable").IsTrue() || slices.Contains(typeNames(schema), "null") || slices.ContainsFunc(
		slices.Concat(schema.Get("anyOf").Items, schema.Get("oneOf").Items), func(branch jsonschema.Value) bool { return branch.Get("type").Text == "null" })
}

// schema converts a schema of either version of OpenAPI to JSON Schema 2020-12, as it applies to a
// request and in the forms that hosts accept. A branch is one that applies to the same value as its parent.
func (c *converter) schema(written jsonschema.Value, isBranch bool) jsonschema.Value {
	if written.Type != jsonschema.Object {
		return written
	}
	isFile := written.Get("format").Text == "binary" || !written.Get("contentMediaType").Missing() && written.Get("contentEncoding").Missing()
	if c.hasFiles && isFile { // the model gives its bytes in base64, and contentMediaType marks it for holdsFiles
		return annotationsOf(written, nil).With("type", jsonschema.NewString("string")).
			With("contentEncoding", jsonschema.NewString("base64")).With("contentMediaType", jsonschema.NewString("application/octet-stream"))
	}
	types := typeNames(written)
	nullable := written.Get("nullable").IsTrue() || len(types) > 1 && slices.Contains(types, "null")
	if len(types) > 1 {
		types = slices.DeleteFunc(types, func(name string) bool { return name == "null" })
	}
	switch {
	case types != nil || isBranch:
	case !written.Get("properties").Missing():
		types = []string{"object"}
	case !written.Get("items").Missing():
		types = []string{"array"}
	}
	s := c.withoutProperties(c.rules(written, types), c.readOnlyNames(written), map[string]bool{})
	c.pinDiscriminator(&s, written)
	if slices.Contains(types, "object") && s.Get("properties").Missing() {
		s.Add("properties", newObject())
	}
	if slices.Contains(types, "array") && s.Get("items").Missing() {
		s.Add("items", newObject())
	}
	if values := s.Get("enum"); nullable && values.Type == jsonschema.Array {
		s = s.With("enum", newArray(slices.DeleteFunc(values.Items, func(v jsonschema.Value) bool { return v.Type == jsonschema.Null })...))
	}
	if nullable && len(s.Members) > 0 {
		s = newObject().With("anyOf", newArray(s, ofType("null")))
	}
	s.Members = append(annotationsOf(written, types).Members, s.Members...)
	return s
}

// rules converts the keywords that decide what is valid.
func (c *converter) rules(written jsonschema.Value, types []string) jsonschema.Value {
	s := newObject()
	switch len(types) {
	case 0:
	case 1:
		s = ofType(types[0])
	default:
		var branches []jsonschema.Value
		for _, name := range types {
			branches = append(branches, ofType(name))
		}
		if written.Get("anyOf").Missing() {
			s.Add("anyOf", newArray(branches...))
		} else {
			s.Add("type", jsonschema.NewStrings(types))
		}
	}
	for _, m := range written.Members {
		keyword, isKnown := jsonschema.Keywords[m.Key]
		v := m.Value
		switch {
		case !isKnown || keyword.AppliesTo == 0 || m.Key == "type":
			continue
		case m.Key == "$ref":
			v = c.reference(v.Text)
		case m.Key == "format" && v.Text == "byte":
			m.Key, v = "contentEncoding", jsonschema.NewString("base64")
		case m.Key == "format" && (!slices.Contains(types, "string") || v.Text == "binary" || v.Text == "password"):
			continue // these only tell a program how to store or show the value
		case m.Key == "minimum" && written.Get("exclusiveMinimum").IsTrue():
			m.Key = "exclusiveMinimum"
		case m.Key == "maximum" && written.Get("exclusiveMaximum").IsTrue():
			m.Key = "exclusiveMaximum"
		case strings.HasPrefix(m.Key, "exclusiveM") && v.Type == jsonschema.Boolean, m.Key == "required" && len(v.Items) == 0:
			continue
		case m.Key == "enum" && v.Type == jsonschema.Array:
			v = newArray(literals(v.Items, types)...)
		case keyword.Form == jsonschema.OneSchema:
			v = c.schema(v, keyword.AppliesTo == jsonschema.Any)
		case keyword.Form == jsonschema.SchemaList && v.Type == jsonschema.Array:
			v = newArray()
			for _, item := range m.Value.Items {
				v.Items = append(v.Items, c.schema(item, keyword.AppliesTo == jsonschema.Any && types != nil))
			}
		case keyword.Form == jsonschema.SchemaMap && v.Type == jsonschema.Object:
			v = newObject()
			for _, named := range m.Value.Members {
				v.Add(named.Key, c.schema(named.Value, false))
			}
		}
		if !v.Missing() {
			s.Add(m.Key, v)
		}
	}
	return s
}

// literals returns values of a schema. For a string it quotes those that YAML took for numbers or booleans.
func literals(values []jsonschema.Value, types []string) []jsonschema.Value {
	values = slices.Clone(values)
	for i, v := range values {
		if slices.Equal(types, []string{"string"}) && v.Type&(jsonschema.Number|jsonschema.Boolean) != 0 {
			values[i] = jsonschema.NewString(v.Text)
		}
	}
	return values
}

// annotationsOf returns what a model should read about a value. A default is only described: if the
// server filled it in, an update would overwrite a field that the caller had left out.
func annotationsOf(written jsonschema.Value, types []string) jsonschema.Value {
	s, description := newObject(), strings.TrimSpace(written.Get("description").Text)
	if v := written.Get("default"); !v.Missing() && v.Type != jsonschema.Null {
		description = addSentence(description, fmt.Sprintf("The API's default is %s.", literals([]jsonschema.Value{v}, types)[0].JSON()))
	}
	if description != "" {
		s.Add("description", jsonschema.NewString(description))
	}
	// The examples of lists and objects repeat those of their parts, and are long.
	examples := slices.DeleteFunc(literals(append([]jsonschema.Value{written.Get("example")}, written.Get("examples").Items...), types), func(v jsonschema.Value) bool {
		return v.Text == "" || v.Type == jsonschema.Null || !slices.ContainsFunc(types, func(name string) bool { return jsonschema.TypeNamed(name)&v.Type != 0 })
	})
	if len(examples) > 0 && written.Get("enum").Missing() {
		s.Add("examples", newArray(examples...))
	}
	if written.Get("deprecated").IsTrue() {
		s.Add("deprecated", jsonschema.NewBoolean(true))
	}
	if written.Get("writeOnly").IsTrue() || written.Get("format").Text == "password" {
		s.Add("writeOnly", jsonschema.NewBoolean(true))
	}
	return s
}

// reference copies a $ref's target to the tool's $defs, and returns the $ref to that copy.
func (c *converter) reference(ref string) jsonschema.Value {
	name, isCopied := c.defNames[ref]
	if !isCopied {
		target, err := c.find(ref)
		if err != nil {
			c.notef("a value is not checked, because %v", err)
			return jsonschema.Value{}
		}
		base, _ := url.PathUnescape(path.Base(ref)) // find has checked it
		name = argumentName(base)
		for n := 2; !c.defs.Get(name).Missing(); n++ {
			name = fmt.Sprint(argumentName(base), n)
		}
		i := len(c.defs.Members)
		c.defNames[ref] = name
		c.defs.Add(name, newObject())
		converted := c.schema(target, false)
		c.defs.Members[i].Value = converted
	}
	return jsonschema.NewString("#/$defs/" + name)
}

// parts returns a written schema and all that apply with it, through $ref and allOf.
func (c *converter) parts(written jsonschema.Value) []jsonschema.Value {
	all, seen := []jsonschema.Value{written}, map[string]bool{}
	for i := 0; i < len(all); i++ {
		if ref := all[i].Get("$ref").Text; ref != "" && !seen[ref] {
			target, _ := c.find(ref) // reference reports the error
			all, seen[ref] = append(all, target), true
		}
		all = append(all, all[i].Get("allOf").Items...)
	}
	return all
}

// readOnlyNames returns the properties of a written schema that only responses have.
func (c *converter) readOnlyNames(written jsonschema.Value) (names []string) {
	for _, part := range c.parts(written) {
		for _, m := range part.Get("properties").Members {
			all := c.parts(m.Value)
			if branches := m.Value.Get("anyOf").Items; len(branches) == 2 && branches[1].Get("type").Text == "null" {
				all = append(all, c.parts(branches[0])...)
			}
			if slices.ContainsFunc(all, func(v jsonschema.Value) bool { return v.Get("readOnly").IsTrue() }) {
				names = append(names, m.Key)
			}
		}
	}
	return names
}

// withoutProperties returns a converted schema that neither has nor requires some properties.
// copied holds the references that it has replaced, since they may form a cycle.
func (c *converter) withoutProperties(s jsonschema.Value, names []string, copied map[string]bool) jsonschema.Value {
	if names == nil || s.Type != jsonschema.Object {
		return s
	}
	properties, required, parts := s.Get("properties"), s.Get("required"), s.Get("allOf")
	properties.Members = slices.DeleteFunc(slices.Clone(properties.Members), func(m jsonschema.Member) bool { return slices.Contains(names, m.Key) })
	required.Items = slices.DeleteFunc(slices.Clone(required.Items), func(name jsonschema.Value) bool { return slices.Contains(names, name.Text) })
	if len(required.Items) == 0 {
		required = jsonschema.Value{}
	}
	parts.Items = slices.Clone(parts.Items)
	for i, part := range parts.Items {
		// Other schemas may need a definition as it is, so a copy of one that has such a property takes the $ref's place.
		if ref := part.Get("$ref").Text; ref != "" && len(part.Members) == 1 && !copied[ref] {
			has := jsonschema.PropertyNames(jsonschema.Certain(jsonschema.Read(part.With("$defs", c.defs)))...)
			if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(has, name) }) {
				part, copied[ref] = c.defs.Get(path.Base(ref)), true
			}
		}
		parts.Items[i] = c.withoutProperties(part, names, copied)
	}
	return s.With("properties", properties).With("required", required).With("allOf", parts)
}

// pinDiscriminator requires in each branch of a union the value that selects it, which documents
// often give only in the discriminator.
func (c *converter) pinDiscriminator(s *jsonschema.Value, written jsonschema.Value) {
	discriminator := written.Get("discriminator")
	property := discriminator.Get("propertyName").Text
	for _, keyword := range []string{"oneOf", "anyOf"} {
		for i, branch := range written.Get(keyword).Items {
			ref := branch.Get("$ref").Text
			if property == "" || !strings.HasPrefix(ref, "#") || c.hasOneValue(branch, property) {
				continue
			}
			var values []string
			for _, m := range discriminator.Get("mapping").Members {
				if m.Value.Text == ref || m.Value.Text == path.Base(ref) {
					values = append(values, m.Key)
				}
			}
			if values == nil {
				values = []string{path.Base(ref)}
			}
			selector := newObject().With(property, ofType("string").With("enum", jsonschema.NewStrings(values)))
			converted := &s.Get(keyword).Items[i]
			*converted = converted.With("properties", selector).With("required", jsonschema.NewStrings([]string{property}))
		}
	}
}

// hasOneValue reports whether a written schema itself limits a property to one value.
func (c *converter) hasOneValue(written jsonschema.Value, property string) bool {
	return slices.ContainsFunc(c.parts(written), func(part jsonschema.Value) bool {
		return slices.ContainsFunc(c.parts(part.Get("properties").Get(property)), func(v jsonschema.Value) bool {
			return len(v.Get("enum").Items) == 1 || !v.Get("const").Missing()
		})
	})
}
