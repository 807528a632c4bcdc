package display

import (
	"cmp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/arguments"
	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Lists formats a server's entries, each with its description and arguments.
func Lists(server *mcp.InitializeResult, lists client.Lists) string {
	var b strings.Builder
	if info := server.ServerInfo; info != nil {
		indented(&b, "", Line(info.Name))
	}
	indented(&b, "  ", server.Instructions)
	entry := func(heading, description string, notes ...string) {
		b.WriteString("\n" + Line(heading+parenthesize(notes)) + "\n")
		indented(&b, "  ", description)
	}
	if len(lists.Tools)+len(lists.Resources)+len(lists.Templates)+len(lists.Prompts) == 0 {
		entry("The server has no tools, resources or prompts.", "")
	}
	for _, tool := range lists.Tools {
		entry(tool.Name, tool.Description, contract.HintWords(tool.Annotations)...)
		properties(&b, arguments.NewSchema(tool.Input()), "    ", 2)
	}
	for _, r := range lists.Resources {
		entry("resource "+r.URI, r.Description, r.MIMEType)
	}
	for _, t := range lists.Templates {
		entry("template "+t.URITemplate, t.Description, t.MIMEType)
	}
	for _, prompt := range lists.Prompts {
		entry("prompt "+prompt.Name, prompt.Description)
		for _, argument := range prompt.Arguments {
			if argument == nil {
				continue
			}
			heading := argument.Name
			if argument.Required {
				heading += " (required)"
			}
			indented(&b, "    ", Line(heading))
			indented(&b, "      ", argument.Description)
		}
	}
	return b.String()
}

// properties lists an object's properties down to a depth, because a schema can be recursive.
func properties(b *strings.Builder, object arguments.Schema, indent string, depth int) {
	if depth == 0 {
		return
	}
	for _, property := range object.Fields() {
		b.WriteString(indent + Field(property) + "\n")
		indented(b, indent+"  ", property.Keyword("description").Text)
		properties(b, property.Schema, indent+"  ", depth-1)
		properties(b, property.Items(), indent+"  ", depth-1)
	}
}

// Field returns a property's name and type, on one line.
func Field(f arguments.Field) string {
	var notes []string
	if f.Required {
		notes = append(notes, "required")
	}
	if v := f.Keyword("default"); !v.Missing() {
		notes = append(notes, "default "+v.JSON())
	}
	kind := typeName(f.Schema)
	if kind == "array" {
		kind += " of " + typeName(f.Items())
	}
	return Line(f.Name + ": " + kind + parenthesize(notes))
}

func typeName(s arguments.Schema) string {
	var names []string
	for _, choice := range s.Choices() {
		names = append(names, choice.JSON())
	}
	if names != nil {
		return strings.Join(names, " | ")
	}
	for _, sub := range s {
		for _, name := range append(sub.Get("type").Texts(), sub.Get("type").Text) {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return cmp.Or(strings.Join(names, " | "), "any")
}

func parenthesize(notes []string) string {
	notes = slices.DeleteFunc(notes, func(note string) bool { return note == "" })
	if len(notes) == 0 {
		return ""
	}
	return " (" + strings.Join(notes, ", ") + ")"
}
