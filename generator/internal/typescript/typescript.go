// Package typescript writes the types of a server's tools for the scripts of its pages.
package typescript

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Tool is a tool that a page can call.
type Tool struct {
	Name, Description string
	Input, Output     json.RawMessage // Output is nil if no schema is published
}

const introduction = `
/** The tools that a page can call, by name. */
export interface Tools {
%s}

/** The arguments of a tool, as in Arguments<"name">. */
export type Arguments<Name extends keyof Tools> = Tools[Name]["arguments"];

/** The structuredContent of a tool's result, as in Result<"name">. */
export type Result<Name extends keyof Tools> = Tools[Name]["result"];
`

// Declarations returns the text of a .d.ts file.
func Declarations(tools []Tool) string {
	w := &writer{names: map[*jsonschema.Schema]string{}}
	var members strings.Builder
	for _, t := range tools {
		fmt.Fprintf(&members, "%s  %s: {\n    arguments: %s;\n    result: %s;\n  };\n", comment(t.Description, "  "), key(t.Name), w.root(t.Input), w.root(t.Output))
	}
	text := fmt.Sprintf(introduction, members.String())
	for i := 0; i < len(w.referenced); i++ { // it grows meanwhile
		s := w.referenced[i]
		text += fmt.Sprintf("\ntype %s = %s;\n", w.names[s], w.typeOf(s, ""))
	}
	return text
}

type writer struct {
	referenced []*jsonschema.Schema // the targets of $ref, which get names
	names      map[*jsonschema.Schema]string
}

func (w *writer) root(raw json.RawMessage) string {
	v, err := jsonschema.Parse(raw)
	if err != nil {
		return "unknown"
	}
	return w.typeOf(jsonschema.Read(v), "    ")
}

// typeOf returns a type that every value of the schema has. indent is that of the line on which it begins.
func (w *writer) typeOf(s *jsonschema.Schema, indent string) string {
	if s.IsFalse() {
		return "never"
	}
	var parts []string // a value has all of these types
	if own := w.ownTypes(s, indent); own != nil {
		parts = append(parts, strings.Join(own, " | "))
	}
	if s.Ref != nil {
		parts = append(parts, w.name(s.Ref))
	}
	for _, part := range s.Subs("allOf") {
		parts = append(parts, w.typeOf(part, indent))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		var variants []string
		for _, variant := range s.Subs(keyword) {
			variants = append(variants, w.typeOf(variant, indent))
		}
		if variants != nil {
			parts = append(parts, strings.Join(variants, " | "))
		}
	}
	switch len(parts) {
	case 0:
		return "unknown"
	case 1:
		return parts[0]
	}
	return "(" + strings.Join(parts, ") & (") + ")"
}

// ownTypes returns the alternatives that the schema's own type, enum or const allows, or nil if it has none.
func (w *writer) ownTypes(s *jsonschema.Schema, indent string) (types []string) {
	for _, v := range s.Values() {
		types = append(types, v.JSON()) // which is a literal type too
	}
	if types != nil {
		return types
	}
	declared := s.DeclaredTypes()
	if !s.Has("type") {
		if !s.Has("properties") {
			return nil
		}
		declared = jsonschema.Object
	}
	for _, name := range declared.Names() {
		switch name {
		case "integer":
			name = "number"
		case "object":
			if s.Has("anyOf", "oneOf", "allOf", "$ref") && !s.Has("properties") && declared == jsonschema.Object {
				return nil // those say which objects
			}
			name = w.object(s, indent)
		case "array":
			name = "unknown[]"
			if items := s.Sub("items"); items != nil && !s.Has("prefixItems") {
				name = "Array<" + w.typeOf(items, indent) + ">"
			}
		}
		types = append(types, name)
	}
	return slices.Compact(types)
}

func (w *writer) object(s *jsonschema.Schema, indent string) string {
	properties, others := s.Subs("properties"), s.Sub("additionalProperties")
	isOpen := others != nil && !others.IsFalse() || s.Has("patternProperties")
	switch {
	case properties == nil && (others == nil || s.Has("patternProperties")):
		return "{ [key: string]: unknown }"
	case properties == nil:
		return "{ [key: string]: " + w.typeOf(others, indent) + " }"
	}
	var b strings.Builder
	inner := indent + "  "
	for _, p := range properties {
		mark := "?"
		if slices.Contains(s.Required(), p.Key) {
			mark = ""
		}
		fmt.Fprintf(&b, "%s%s%s%s: %s;\n", comment(p.Get("description").Text, inner), inner, key(p.Key), mark, w.typeOf(p, inner))
	}
	if isOpen {
		b.WriteString(inner + "[key: string]: unknown;\n")
	}
	return "{\n" + b.String() + indent + "}"
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)
	notInName  = regexp.MustCompile(`\W+`)
)

// name returns a name for the target of a $ref. The number keeps it apart from all others, and from TypeScript's own.
func (w *writer) name(s *jsonschema.Schema) string {
	if w.names[s] == "" {
		w.referenced = append(w.referenced, s)
		w.names[s] = fmt.Sprintf("Def%d%s", len(w.referenced), notInName.ReplaceAllString("_"+s.Key, "_"))
	}
	return w.names[s]
}

func key(name string) string {
	if identifier.MatchString(name) {
		return name
	}
	return jsonschema.NewString(name).JSON()
}

// comment returns a doc comment with its line's end, or "" for no text.
func comment(text, indent string) string {
	if text = strings.Join(strings.Fields(text), " "); text == "" {
		return ""
	}
	return indent + "/** " + strings.ReplaceAll(text, "*/", `*\/`) + " */\n"
}
