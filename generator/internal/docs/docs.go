// Package docs writes a server's reference in Markdown, from its contract.
package docs

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Markdown returns the reference. The checks of each tool decide whether its example call is shown,
// and how it is introduced.
func Markdown(c *contract.Contract, checks map[string]Checks) string {
	var p page
	p.paragraph("# " + text(c.Server.Name))
	p.paragraph(prose(c.Server.Instructions))
	p.settings(c.Settings)
	if len(c.Tools) > 0 {
		p.paragraph("## Tools")
	}
	for _, tool := range c.Tools {
		p.entry(tool.Name, tool.Title, tool.Description, tool.Extra, fact("Hints", strings.Join(hints(tool.Annotations), ", ")))
		p.arguments("Argument", tool.InputSchema, tool.Extra)
		p.example(tool, checks[tool.Name])
		p.questions(tool.Extra.Questions)
		if rows := fields(tool.OutputSchema, nil); len(rows) > 0 {
			p.table([]string{"Result", "Type", "Always there", "Values", "Description"}, rows)
		} else if tool.OutputSchema != nil {
			p.paragraph("The result is a JSON object.")
		}
	}
	if len(c.Resources)+len(c.ResourceTemplates) > 0 {
		p.paragraph("## Resources")
	}
	for _, r := range c.Resources {
		p.entry(r.URI, r.Title, r.Description, r.Extra, fact("MIME type", text(r.MIMEType)))
	}
	for _, t := range c.ResourceTemplates {
		p.entry(t.URITemplate, t.Title, t.Description, t.Extra, fact("MIME type", text(t.MIMEType)))
		p.arguments("Variable", t.Extra.InputSchema, t.Extra)
	}
	if len(c.Prompts) > 0 {
		p.paragraph("## Prompts")
	}
	for _, prompt := range c.Prompts {
		p.entry(prompt.Name, prompt.Title, prompt.Description, prompt.Extra, "")
		p.arguments("Argument", prompt.Extra.InputSchema, prompt.Extra)
		p.questions(prompt.Extra.Questions)
	}
	return strings.TrimRight(p.String(), "\n") + "\n"
}

func (p *page) settings(settings []contract.Setting) {
	if len(settings) == 0 {
		return
	}
	p.paragraph("## Settings")
	p.paragraph("The server reads these environment variables when it starts.")
	var rows [][]string
	for _, s := range settings {
		schema, _ := jsonschema.Parse(s.Schema) // it is valid JSON
		t := fieldTable{aliases: map[string][]string{"": s.Aliases}, shown: map[*jsonschema.Schema]string{}}
		t.add(jsonschema.ReadDraft(schema), s.Name, s.Required, "")
		rows = append(rows, t.rows...)
	}
	p.table([]string{"Variable", "Type", "Required", "Rules", "Description"}, rows)
}

// entry writes the heading, description and facts of an entry. ownFact is a fact that only its kind of entry has.
func (p *page) entry(name, title, description string, extra contract.Extra, ownFact string) {
	p.paragraph("### " + code(name))
	p.paragraph(prose(description))
	facts := []string{fact("Title", text(title)), ownFact, fact("Runs as a task", task(extra.Task)), fact("Groups", codes(extra.Groups)), fact("Needs the scopes", codes(extra.Scopes)), fact("Former names, still callable", codes(extra.Aliases))}
	p.paragraph(strings.Join(slices.DeleteFunc(facts, func(f string) bool { return f == "" }), "\n"))
}

func task(t *contract.Task) string {
	switch {
	case t == nil:
		return ""
	case t.Required:
		return "always, so a client needs the tasks extension"
	}
	return "for a client that has the tasks extension"
}

func fact(label, markdown string) string {
	if markdown == "" {
		return ""
	}
	return "- " + label + ": " + markdown
}

// hints describes what a client may assume about a tool. Without hints it must assume the worst.
func hints(a *mcp.ToolAnnotations) (words []string) {
	switch {
	case a == nil:
		return []string{"none, so it may change or delete anything"}
	case a.ReadOnlyHint:
		words = append(words, "read-only")
	case a.DestructiveHint != nil && !*a.DestructiveHint:
		words = append(words, "only adds")
	default:
		words = append(words, "may change or delete")
	}
	if a.IdempotentHint && !a.ReadOnlyHint {
		words = append(words, "safe to repeat")
	}
	if a.OpenWorldHint != nil && !*a.OpenWorldHint {
		words = append(words, "touches only the server's own data")
	}
	return words
}

func (p *page) arguments(noun string, schema json.RawMessage, extra contract.Extra) {
	p.table([]string{noun, "Type", "Required", "Rules", "Description"}, fields(schema, extra.FieldAliases))
}

func (p *page) questions(questions []contract.Question) {
	for _, q := range questions {
		lead := "It may first ask the user to confirm"
		if q.Schema != nil {
			lead = "It may first ask the user for " + code(q.Key)
		}
		if q.Optional {
			p.paragraph(lead + ", and runs without an answer too.")
		} else {
			p.paragraph(lead + ", and does not run if they decline.")
		}
		p.arguments("Answer", q.Schema, contract.Extra{})
	}
}

func (p *page) example(tool contract.Tool, checks Checks) {
	arguments, ok := example(tool.InputSchema)
	switch {
	case !ok || checks == OwnSyntax:
		p.paragraph("No example call follows from the rules; `example=` on the required arguments would give one.")
		return
	case checks == OwnRules:
		p.paragraph("An example call, which keeps the rules above (the server checks more):")
	default:
		p.paragraph("An example call:")
	}
	call := jsonschema.Value{Type: jsonschema.Object}
	call.Add("name", jsonschema.NewString(tool.Name))
	call.Add("arguments", arguments)
	// No line of JSON begins with a backtick, so none can close the fence.
	var indented bytes.Buffer
	_ = json.Indent(&indented, []byte(call.JSON()), "", "  ") // it is valid
	p.paragraph("```json\n" + indented.String() + "\n```")
}
