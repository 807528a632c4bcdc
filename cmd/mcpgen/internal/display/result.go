package display

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/runtime/client"
)

// Result formats a tool's result for a person. It shows the structured content as an outline, and then
// each content block that does not repeat it.
func Result(result client.Result) string {
	var b strings.Builder
	structured, _ := jsonschema.Parse(result.Structured())
	if !structured.Missing() {
		outline(&b, structured, "", "")
	}
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); !ok || !repeats(text.Text, structured) {
			b.WriteString(asLines(describe(block)))
		}
	}
	return b.String()
}

// Contents formats the parts of a resource for a terminal. Binary parts are only described.
func Contents(parts []*mcp.ResourceContents) string {
	var b strings.Builder
	for _, part := range parts {
		if len(parts) == 1 && part.Blob == nil {
			return asLines(part.Text)
		}
		b.WriteString(asLines(describePart(part)))
	}
	return b.String()
}

// Messages formats a prompt's messages, each under its role. A single message from the user is shown
// without a role.
func Messages(messages []*mcp.PromptMessage) string {
	var b strings.Builder
	for _, m := range messages {
		if len(messages) == 1 && m.Role == "user" {
			return asLines(describe(m.Content))
		}
		b.WriteString(Line(string(m.Role)) + ":\n")
		indented(&b, "  ", describe(m.Content))
	}
	return b.String()
}

// asLines escapes text, and ends it with a newline unless it is empty.
func asLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(Text(text), "\n") + "\n"
}

// repeats reports whether text is the JSON of the structured content.
func repeats(text string, structured jsonschema.Value) bool {
	v, err := jsonschema.Parse([]byte(text))
	return err == nil && jsonschema.Equal(v, structured)
}

func describe(block mcp.Content) string {
	switch block := block.(type) {
	case *mcp.TextContent:
		return block.Text
	case *mcp.ImageContent:
		return fmt.Sprintf("[image: %s, %d bytes]", block.MIMEType, len(block.Data))
	case *mcp.AudioContent:
		return fmt.Sprintf("[audio: %s, %d bytes]", block.MIMEType, len(block.Data))
	case *mcp.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[link: %s] %s", block.URI, cmp.Or(block.Description, block.Title, block.Name)))
	case *mcp.EmbeddedResource:
		if block.Resource != nil {
			return describePart(block.Resource)
		}
	}
	return "[content of another kind; --json shows it]"
}

func describePart(part *mcp.ResourceContents) string {
	if part.Blob != nil {
		return fmt.Sprintf("[resource: %s, %s, %d bytes]", part.URI, cmp.Or(part.MIMEType, "binary"), len(part.Blob))
	}
	return fmt.Sprintf("[resource: %s]\n%s", part.URI, part.Text)
}

// outline writes v as an indented outline. The first line starts with first, and the others with rest.
func outline(b *strings.Builder, v jsonschema.Value, first, rest string) {
	if !isBranch(v) {
		head, tail, _ := strings.Cut(Text(leaf(v)), "\n")
		b.WriteString(first + head + "\n")
		indented(b, rest, tail)
		return
	}
	for _, item := range v.Items {
		outline(b, item, first+"- ", rest+"  ")
		first = rest
	}
	for _, m := range v.Members {
		label := first + Line(m.Key) + ":"
		if isBranch(m.Value) {
			b.WriteString(label + "\n")
			outline(b, m.Value, rest+"  ", rest+"  ")
		} else {
			outline(b, m.Value, label+" ", rest+"  ")
		}
		first = rest
	}
}

func isBranch(v jsonschema.Value) bool { return len(v.Items)+len(v.Members) > 0 }

// leaf quotes a string only if it would otherwise be invisible or look like another type.
func leaf(v jsonschema.Value) string {
	if v.Type != jsonschema.String || v.Text == "" || strings.Trim(v.Text, " \t") != v.Text || json.Valid([]byte(v.Text)) {
		return v.JSON()
	}
	return v.Text
}
