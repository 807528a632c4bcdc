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

// Result returns a tool's result as a person would have it: structured content
// as an outline, then each block that does not merely repeat it.
func Result(result client.Result) string {
	var b strings.Builder
	structured, _ := jsonschema.Parse(result.Structured())
	if !structured.Missing() {
		outline(&b, structured, "", "")
	}
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); !ok || !repeats(text.Text, structured) {
			b.WriteString(whole(describe(block)))
		}
	}
	return b.String()
}

// Contents returns the parts of a resource for a terminal, which cannot show bytes.
func Contents(parts []*mcp.ResourceContents) string {
	var b strings.Builder
	for _, part := range parts {
		if len(parts) == 1 && part.Blob == nil {
			return whole(part.Text)
		}
		b.WriteString(whole(describePart(part)))
	}
	return b.String()
}

// Messages returns a prompt's messages, under their roles unless there is only the user's one.
func Messages(messages []*mcp.PromptMessage) string {
	var b strings.Builder
	for _, m := range messages {
		if len(messages) == 1 && m.Role == "user" {
			return whole(describe(m.Content))
		}
		b.WriteString(Line(string(m.Role)) + ":\n")
		indented(&b, "  ", describe(m.Content))
	}
	return b.String()
}

// whole returns text that is safe to print, in whole lines.
func whole(text string) string {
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

// outline writes v with first before its first line and rest before the others.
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

// leaf quotes a string only where it would be invisible or pass for another type.
func leaf(v jsonschema.Value) string {
	if v.Type != jsonschema.String || v.Text == "" || strings.Trim(v.Text, " \t") != v.Text || json.Valid([]byte(v.Text)) {
		return v.JSON()
	}
	return v.Text
}
