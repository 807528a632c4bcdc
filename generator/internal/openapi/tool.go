package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/mediatype"
	"github.com/mcpgen/mcpgen/runtime/rest"
)

// Tool is an operation as a tool.
type Tool struct {
	Name, Description string
	Input             jsonschema.Value // the schema of its arguments
	Request           rest.Operation   // without its Security
	Security          [][]*Scheme
	Notes             []string // what is left out or changed
}

// converter makes one tool.
type converter struct {
	*Document
	op   *Operation
	tool *Tool

	arguments jsonschema.Value // the properties of the input
	required  []string
	defs      jsonschema.Value
	defNames  map[string]string // by $ref
	hasFiles  bool              // the body is a multipart form
}

// Tool converts an operation, or says why it cannot.
func (d *Document) Tool(op *Operation) (*Tool, error) {
	if !strings.HasPrefix(op.Path, "/") || strings.ContainsAny(op.Path, "?#") || strings.ContainsAny(placeholder.ReplaceAllString(op.Path, ""), "{}") {
		return nil, errors.New("its path must start with a slash, pair its braces, and have no query or fragment")
	}
	c := &converter{Document: d, op: op, arguments: newObject(), defs: newObject(), defNames: map[string]string{}}
	c.tool = &Tool{
		Name: op.Tool, Description: op.description(),
		Request: rest.Operation{Method: op.Method, Path: op.Path, Except: d.rivals(op), Server: c.ownServer(), Accept: c.accept()},
	}
	if server := c.tool.Request.Server; server != "" {
		c.notef("it has a server of its own, and fails until rest.Config.Servers has a URL for %q", server)
	}
	if len(op.value.Get("callbacks").Members) > 0 {
		c.notef("its callbacks are left out, since they are requests that the API sends")
	}
	c.readSecurity()
	if err := c.readParameters(); err != nil {
		return nil, err
	}
	if err := c.readBody(); err != nil {
		return nil, err
	}
	input := ofType("object").With("properties", c.arguments).With("additionalProperties", jsonschema.NewBoolean(false))
	if c.required != nil {
		input.Add("required", jsonschema.NewStrings(c.required))
	}
	c.tool.Input = input.With("$defs", c.defs)
	return c.tool, nil
}

func (c *converter) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.tool.Notes, note) {
		c.tool.Notes = append(c.tool.Notes, note)
	}
}

func (c *converter) hasArgument(name string) bool { return !c.arguments.Get(name).Missing() }

// addArgument adds an argument under the first of the names that is free, or else the last with a number.
func (c *converter) addArgument(schema jsonschema.Value, required bool, names ...string) string {
	for n := 2; !slices.ContainsFunc(names, func(name string) bool { return !c.hasArgument(name) }); n++ {
		names = append(names, fmt.Sprint(names[0], "_", n))
	}
	name := names[slices.IndexFunc(names, func(name string) bool { return !c.hasArgument(name) })]
	c.arguments.Add(name, schema)
	if required {
		c.required = append(c.required, name)
	}
	return name
}

func (op *Operation) description() string {
	summary := strings.TrimSpace(op.Summary)
	text := strings.TrimSpace(cmp.Or(op.value.Get("description").Text, op.pathItem.Get("description").Text))
	if !strings.HasPrefix(strings.ToLower(text), strings.ToLower(strings.TrimSuffix(summary, "."))) {
		text = strings.TrimSpace(summary + "\n\n" + text)
	}
	text = cmp.Or(text, "Calls "+op.route()+".")
	if op.value.Get("deprecated").IsTrue() {
		text = addSentence(text, "This operation is deprecated.")
	}
	return text
}

func addSentence(text, sentence string) string {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return sentence
	case strings.Contains(text, "\n"):
		return text + "\n\n" + sentence
	case strings.ContainsAny(text[len(text)-1:], ".!?"):
		return text + " " + sentence
	}
	return text + ". " + sentence
}

// ownServer returns the operation's server, unless it may be served where the rest of the API is.
func (c *converter) ownServer() string {
	owner := c.op.value
	if firstServer(owner) == "" {
		owner = c.op.pathItem
	}
	for _, server := range owner.Get("servers").Items {
		if slices.ContainsFunc(c.root.Get("servers").Items, func(common jsonschema.Value) bool { return common.Get("url").Text == server.Get("url").Text }) {
			return ""
		}
	}
	return firstServer(owner)
}

// accept returns the best media type of the successful responses, or "" if they name none.
func (c *converter) accept() string {
	var types []string
	for _, m := range c.op.value.Get("responses").Members {
		if strings.HasPrefix(m.Key, "2") || m.Key == "default" && types == nil {
			response, _ := c.resolve(m.Value) // without it, the API chooses the type
			for _, content := range response.Get("content").Members {
				types = append(types, content.Key)
			}
		}
	}
	if types == nil {
		return ""
	}
	return slices.MinFunc(types, compareMediaTypes)
}

// compareMediaTypes puts first the types that suit a model best.
func compareMediaTypes(a, b string) int {
	rank := func(name string) int {
		if name == "application/json" {
			return -1
		}
		return int(mediatype.KindOf(name))
	}
	return cmp.Compare(rank(a), rank(b))
}
