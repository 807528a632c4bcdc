package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/mediatype"
	"github.com/mcpgen/mcpgen/runtime/rest"
)

// styles lists the styles of each location, the default first.
var styles = map[rest.Location][]rest.Style{
	rest.Path:   {rest.Simple, rest.Label, rest.Matrix},
	rest.Query:  {rest.Form, rest.SpaceDelimited, rest.PipeDelimited, rest.DeepObject},
	rest.Header: {rest.Simple},
}

var (
	headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	// These headers carry credentials, frame the message, or can lead a request to another host, route or method.
	reservedHeader = regexp.MustCompile(`(?i)^(accept(-encoding)?|authorization|connection|content-(encoding|length|type)|cookie|expect|forwarded|host|` +
		`proxy-.*|te|trailer|transfer-encoding|upgrade|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-ur[il])$`)
	// Many documents declare a key as a parameter, and not as a security scheme.
	credentialName = regexp.MustCompile(`(?i)^(x[-_])?(api[-_]?key|(access|api|auth|private)[-_]?token|client[-_]?secret)$`)
	notInArgument  = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)
)

// argumentName returns the nearest name that every host accepts, leaving room for a suffix.
func argumentName(name string) string {
	const maxLength, suffixLength = 64, 8
	if len(name) <= maxLength && !notInArgument.MatchString(name) && name != "" {
		return name
	}
	name = strings.Trim(notInArgument.ReplaceAllString(name, "_"), "_")
	return cmp.Or(name[:min(len(name), maxLength-suffixLength)], "argument")
}

func (c *converter) readParameters() error {
	var all []jsonschema.Value
	for _, v := range slices.Concat(c.op.pathItem.Get("parameters").Items, c.op.value.Get("parameters").Items) {
		v, err := c.resolve(v)
		if err != nil {
			return fmt.Errorf("a parameter is unknown, because %w", err)
		}
		// An operation's parameter replaces its path's.
		if i := slices.IndexFunc(all, func(other jsonschema.Value) bool { return identify(other) == identify(v) }); i >= 0 {
			all[i] = v
		} else {
			all = append(all, v)
		}
	}
	for _, m := range placeholder.FindAllStringSubmatch(c.op.Path, -1) {
		if !slices.ContainsFunc(all, func(v jsonschema.Value) bool { return identify(v) == "path "+m[1] }) {
			c.notef("the path parameter %q is not declared, so it takes any string", m[1])
			all = append(all, newObject().With("in", jsonschema.NewString("path")).With("name", jsonschema.NewString(m[1])))
		}
	}
	for _, v := range all {
		in, name := strings.ToLower(v.Get("in").Text), v.Get("name").Text
		switch {
		case c.takeAsCredential(in, name):
		case in == "header" && reservedHeader.MatchString(strings.ReplaceAll(name, "_", "-")): // CGI and its heirs cannot tell the two apart
			c.notef("the header %q is not an argument, since a model must not set it; the HTTP client can", name)
		case in == "path" && !strings.Contains(c.op.Path, "{"+name+"}"):
			c.notef("the path parameter %q is left out: the path does not have it", name)
		default:
			required := in == "path" || v.Get("required").IsTrue()
			if err := c.addParameter(rest.Param{In: rest.Location(in), Name: name}, v, required); err != nil && required {
				return fmt.Errorf("it needs the %s parameter %q, and %w", in, name, err)
			} else if err != nil {
				c.notef("the %s parameter %q is left out: %v", in, name, err)
			}
		}
	}
	return nil
}

// identify returns a key that is equal for two declarations of the same parameter.
func identify(parameter jsonschema.Value) string {
	in, name := strings.ToLower(parameter.Get("in").Text), parameter.Get("name").Text
	if in == "header" {
		name = strings.ToLower(name)
	}
	return in + " " + name
}

func (c *converter) addParameter(p rest.Param, v jsonschema.Value, required bool) error {
	switch {
	case styles[p.In] == nil:
		return errors.New("only path, query and header parameters can be sent")
	case p.Name == "" || p.In == rest.Header && !headerName.MatchString(p.Name):
		return errors.New("that is not a valid name")
	}
	written := v.Get("schema")
	for _, content := range v.Get("content").Members {
		written = content.Value.Get("schema")
		if mediatype.KindOf(content.Key) == mediatype.JSON {
			p.Style = rest.JSON
		}
	}
	if p.Style != rest.JSON {
		written = c.withoutNull(written)
	}
	schema := c.schema(describe(written, v), false)
	if p.Style != rest.JSON {
		if types, _ := c.typesOf(schema); types == anyType { // it is sent as text, and hosts need a type
			schema = schema.With("type", jsonschema.NewString("string"))
		}
		if err := c.setStyle(&p, styles[p.In], v, schema); err != nil {
			return err
		}
	}
	if p.In != rest.Path && credentialName.MatchString(p.Name) {
		schema = schema.With("writeOnly", jsonschema.NewBoolean(true))
		c.notef("the %s parameter %q seems to be a credential, and the model is asked for it; to send it yourself, declare an apiKey security scheme with that name and import again", p.In, p.Name)
	}
	if v.Get("x-multi-segment").IsTrue() {
		c.notef("the path parameter %q refuses slashes, which could change the route; to allow them, set its Slashes", p.Name)
	}
	name := argumentName(p.Name)
	if arg := c.addArgument(schema, required, name, name+"_"+string(p.In)); arg != p.Name {
		p.Arg = arg
	}
	c.tool.Request.Params = append(c.tool.Request.Params, p)
	return nil
}

// describe gives a schema what a parameter or a body says about its value.
func describe(schema, owner jsonschema.Value) jsonschema.Value {
	if schema.Type != jsonschema.Object {
		schema = newObject()
	}
	for _, key := range []string{"description", "deprecated", "example"} {
		if v := owner.Get(key); v.Text != "" {
			schema = schema.With(key, v)
		}
	}
	return schema
}

// setStyle takes style and explode from a parameter or an encoding, and checks that they can write the schema's values.
func (c *converter) setStyle(p *rest.Param, allowed []rest.Style, owner, schema jsonschema.Value) error {
	style := cmp.Or(rest.Style(owner.Get("style").Text), allowed[0])
	if !slices.Contains(allowed, style) {
		return fmt.Errorf("the style %q is not defined there", style)
	}
	types, inner := c.typesOf(schema)
	if inner != 0 && inner&^containers == 0 && types&^containers == 0 && style != rest.DeepObject {
		return fmt.Errorf("the style %q cannot write lists or objects inside each other", style)
	}
	if style != allowed[0] {
		p.Style = style
	}
	if explode := owner.Get("explode"); types&containers != 0 && style != rest.DeepObject {
		p.Explode = explode.IsTrue() || explode.Missing() && style == rest.Form
	}
	return nil
}

const (
	containers = jsonschema.Array | jsonschema.Object
	anyType    = jsonschema.Any &^ jsonschema.Null
)

// typesOf returns the types that a converted schema allows, and those of its items and named properties. Neither has null.
func (c *converter) typesOf(schema jsonschema.Value) (own, inner jsonschema.Type) {
	root := jsonschema.Read(schema.With("$defs", c.defs))
	for _, s := range jsonschema.Possible(root) {
		for _, sub := range s.Subs("items", "properties") {
			inner |= jsonschema.TypesOf(sub)
		}
	}
	return jsonschema.TypesOf(root) &^ jsonschema.Null, inner &^ jsonschema.Null
}

// withoutNull returns a parameter's schema without null, which a URL or a header cannot hold.
func (c *converter) withoutNull(schema jsonschema.Value) jsonschema.Value {
	if resolved, err := c.resolve(schema); err == nil && allowsNull(resolved) {
		schema = resolved
	}
	for _, keyword := range []string{"type", "enum", "anyOf", "oneOf"} {
		if list := schema.Get(keyword); list.Type == jsonschema.Array {
			items := slices.DeleteFunc(slices.Clone(list.Items), func(item jsonschema.Value) bool {
				return item.Type == jsonschema.Null || keyword == "type" && item.Text == "null" || item.Get("type").Text == "null"
			})
			schema = schema.With(keyword, newArray(items...))
		}
	}
	return schema.With("nullable", jsonschema.Value{})
}
