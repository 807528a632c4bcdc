package openapi

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/mediatype"
	"github.com/mcpgen/mcpgen/runtime/rest"
)

func (c *converter) readBody() error {
	body, err := c.resolve(c.op.value.Get("requestBody"))
	if err != nil {
		return fmt.Errorf("its body is unknown, because %w", err)
	}
	offered := slices.Clone(body.Get("content").Members)
	if len(offered) == 0 {
		return nil
	}
	for i, m := range offered {
		if strings.Contains(m.Key, "*") {
			offered[i].Key = c.concreteType(m.Key, m.Value.Get("schema"))
		}
	}
	slices.SortStableFunc(offered, func(a, b jsonschema.Member) int { return compareMediaTypes(a.Key, b.Key) })
	i := slices.IndexFunc(offered, func(m jsonschema.Member) bool { return c.canWrite(m.Key, m.Value.Get("schema")) })
	if i < 0 {
		return fmt.Errorf("its body is %s, and only JSON, a form, text or bytes can be sent", offered[0].Key)
	}
	media, required := offered[i].Value, body.Get("required").IsTrue()
	c.tool.Request.Body.Type = offered[i].Key

	written, kind := media.Get("schema"), mediatype.KindOf(offered[i].Key)
	isForm := kind == mediatype.Form || kind == mediatype.Multipart
	c.hasFiles = kind == mediatype.Multipart
	switch {
	case kind == mediatype.Bytes:
		written = ofType("string").With("format", jsonschema.NewString("byte"))
	case kind == mediatype.Text:
		written = c.withoutNull(describe(written, body)).With("type", jsonschema.NewString("string"))
	case isForm:
		written = c.withoutNull(describe(written, body)).With("type", jsonschema.NewString("object"))
	}
	schema := c.schema(describe(written, body), false)
	root := jsonschema.Read(schema.With("$defs", c.defs))
	if isForm {
		if err := c.readEncoding(root, media.Get("encoding")); err != nil {
			return err
		}
	}
	if !c.flatten(root, required) {
		c.tool.Request.Body.Arg = c.addArgument(schema, required, "body", "request_body")
	}
	return nil
}

// concreteType chooses a media type within a range such as */*.
func (c *converter) concreteType(mediaRange string, schema jsonschema.Value) string {
	resolved, _ := c.resolve(schema) // converting it reports the error
	switch {
	case strings.HasPrefix(mediaRange, "text/"):
		return "text/plain"
	case resolved.Get("format").Text == "binary" || !strings.HasPrefix(mediaRange, "*") && !strings.HasPrefix(mediaRange, "application/"):
		return "application/octet-stream"
	}
	return "application/json"
}

// canWrite reports false for a body that has a structure of its own, such as XML.
func (c *converter) canWrite(mediaType string, schema jsonschema.Value) bool {
	if mediatype.KindOf(mediaType) <= mediatype.Multipart {
		return true
	}
	resolved, err := c.resolve(schema)
	isText := resolved.Get("type").Text == "string" || len(resolved.Members) == 0 || !resolved.Get("contentMediaType").Missing()
	return err == nil && isText && !strings.HasPrefix(strings.ToLower(mediaType), "multipart/")
}

// readEncoding lists the fields of a form that are not written in the default way.
func (c *converter) readEncoding(form *jsonschema.Schema, encodings jsonschema.Value) error {
	parts := jsonschema.Possible(form)
	for _, name := range jsonschema.PropertyNames(parts...) {
		field, encoding := rest.Param{Name: name}, encodings.Get(name)
		var choices []jsonschema.Value
		for _, s := range parts {
			if property := s.Property(name); property != nil {
				choices = append(choices, property.Value)
			}
		}
		schema := newObject().With("anyOf", newArray(choices...))
		types, inner := c.typesOf(schema)
		hasObjects := types != anyType && (types&jsonschema.Object != 0 || inner != 0 && inner&^containers == 0)
		hasStyle := !encoding.Get("style").Missing() || !encoding.Get("explode").Missing() || !encoding.Get("allowReserved").Missing()
		switch contentType := encoding.Get("contentType").Text; {
		case c.hasFiles && c.holdsFiles(schema):
			field.Style = rest.File
			if !strings.ContainsAny(contentType, ",*") { // otherwise there is a choice
				field.Type = contentType
			}
		case hasStyle:
			if err := c.setStyle(&field, styles[rest.Query], encoding, schema); err != nil {
				return fmt.Errorf("its form has the field %q, and %w", name, err)
			}
		case mediatype.KindOf(contentType) == mediatype.JSON, contentType == "" && hasObjects:
			field.Style = rest.JSON
		case name != "_method": // which is refused unless it is listed
			continue
		}
		c.tool.Request.Body.Fields = append(c.tool.Request.Body.Fields, field)
	}
	return nil
}

// holdsFiles reports whether a converted schema is that of a file or of a list of files.
func (c *converter) holdsFiles(schema jsonschema.Value) bool {
	all := jsonschema.Possible(jsonschema.Read(schema.With("$defs", c.defs)))
	for _, s := range all {
		all = append(all, jsonschema.Possible(s.Sub("items"))...)
	}
	return slices.ContainsFunc(all, func(s *jsonschema.Schema) bool { return !s.Get("contentMediaType").Missing() })
}

// flatten makes each property of the body an argument, if that means the same and their names are free.
func (c *converter) flatten(body *jsonschema.Schema, required bool) bool {
	parts := jsonschema.Certain(withoutNullBranch(body))
	names := jsonschema.PropertyNames(parts...)
	isClosed := slices.ContainsFunc(parts, func(s *jsonschema.Schema) bool { return s.Rules["additionalProperties"].IsFalse() })
	if names == nil && !isClosed || slices.ContainsFunc(names, func(name string) bool { return c.hasArgument(name) || argumentName(name) != name }) {
		return false
	}
	for _, s := range parts {
		for keyword, v := range s.Rules {
			switch {
			case jsonschema.Keywords[keyword].AppliesTo&jsonschema.Object == 0, keyword == "$ref", keyword == "allOf", keyword == "properties", keyword == "type":
			case keyword == "additionalProperties" && v.IsFalse():
			// An optional body's required properties are neither required nor optional as arguments.
			case keyword == "required" && required && !slices.ContainsFunc(v.Texts(), func(name string) bool { return !slices.Contains(names, name) }):
			default:
				return false
			}
		}
	}
	for _, name := range names {
		var all []jsonschema.Value
		for _, s := range parts {
			if property := s.Property(name); property != nil {
				all = append(all, property.Value)
			}
		}
		schema := all[0]
		if len(all) > 1 {
			schema = newObject().With("allOf", newArray(all...))
		}
		c.addArgument(schema, jsonschema.Requires(name, parts...), name)
	}
	c.tool.Request.Body.Optional = !required
	return true
}

// withoutNullBranch returns the object of a body that may also be null, which says no more than an empty one.
func withoutNullBranch(body *jsonschema.Schema) *jsonschema.Schema {
	if branches := body.Subs("anyOf"); !body.Has("type", "$ref", "allOf", "oneOf") && len(branches) == 2 && branches[1].DeclaredTypes() == jsonschema.Null {
		return branches[0]
	}
	return body
}
