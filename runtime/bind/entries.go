package bind

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/uritemplate"
)

// Tool is a function annotated with //mcp:tool. Like the other kinds of entry
// it has an Entry method, which needs no Func, so that the generator can put in
// the contract exactly what the server lists.
type Tool struct {
	Name         string
	Title        string
	Description  string
	Icons        []string // URLs
	Meta         Meta
	Hints        Hints
	Aliases      []string // former names
	Policy       Policy
	InputSchema  string // what is enforced
	Published    string // what hosts are sent instead, if that differs; see internal/publish
	Loggable     Names  // the arguments that are known to hold no secret; an audit record withholds all others
	Headers      []Header
	OutputSchema string        // as published; empty if there is none
	Timeout      time.Duration // zero for the server's
	Task         Task
	Questions    []Question
	WantsRequest bool // the function takes the SDK's request
	Func         Func
	Defaults     []Default
	Decode       Decoder                 // nil unless InputSchema is hand-written
	CheckResult  func(json []byte) error // nil unless OutputSchema is hand-written
	Needs        string                  // the extension that a client must have for the tool to be listed, if any
}

// Decoder stands in for codec.Decode where the codec alone cannot enforce a schema.
type Decoder interface {
	Decode(args []byte, opts codec.Options, read func(*codec.Decoder)) *codec.Problems
	// Edited returns a Decoder for the same function under a narrower schema.
	Edited(schema string) Decoder
}

// Entry returns the tool as tools/list has it. The schemas are a [json.RawMessage].
func (t *Tool) Entry() *mcp.Tool {
	entry := &mcp.Tool{
		Name: t.Name, Title: t.Title, Description: t.Description, Icons: icons(t.Icons), Meta: t.Meta.wire(),
		Annotations: t.Hints.Annotations(), InputSchema: json.RawMessage(cmp.Or(t.Published, t.InputSchema)),
	}
	if t.OutputSchema != "" {
		entry.OutputSchema = json.RawMessage(t.OutputSchema)
	}
	return entry
}

// Resource is a function annotated with //mcp:resource and a fixed URI.
type Resource struct {
	URI          string
	Name         string
	Title        string
	Description  string
	Icons        []string
	Meta         Meta
	MIME         string // if empty, a read gives the usual type for the kind of result
	InputSchema  string // gives the defaults, if the function has arguments for its other URIs
	Cache        Cache
	Policy       Policy
	Timeout      time.Duration
	WantsRequest bool
	Func         Func
	Extension    *Extension // nil unless it is a page or a skill
	Bundle       *Bundle    // nil unless it is a skill
}

// Entry returns the resource as resources/list has it.
func (r *Resource) Entry() *mcp.Resource {
	return &mcp.Resource{
		URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description,
		Icons: icons(r.Icons), Meta: r.Meta.wire(), MIMEType: r.MIME,
	}
}

// Template is a [Resource] whose URI is an RFC 6570 template.
type Template struct {
	URI         string
	Name        string
	Title       string
	Description string
	Icons       []string
	Meta        Meta
	MIME        string
	// InputSchema has a property for each variable, under exactly the variable's
	// name. Each is a scalar, or an array of them: then {/path*} gives the
	// segments, {?tag*} the repeats, and any other the parts between commas.
	InputSchema  string
	Arguments    []Argument
	Loggable     Names // as for a Tool
	Defaults     []Default
	Cache        Cache
	Policy       Policy
	Timeout      time.Duration
	Completions  []Completion
	WantsRequest bool
	Func         Func
}

// Entry returns the template as resources/templates/list has it.
func (t *Template) Entry() *mcp.ResourceTemplate {
	return &mcp.ResourceTemplate{
		URITemplate: t.URI, Name: t.Name, Title: t.Title, Description: t.Description,
		Icons: icons(t.Icons), Meta: t.Meta.wire(), MIMEType: t.MIME,
	}
}

// Variables returns the names in a URI template, or why it is not one.
func Variables(uri string) (names []string, err error) {
	t, err := uritemplate.Parse(uri)
	if err != nil {
		return nil, err
	}
	for _, v := range t.Variables {
		names = append(names, v.Name)
	}
	return names, nil
}

// Shape returns a text that is the same for templates that match the same URIs, of which
// only one could ever be read. Any other URI is returned as it is.
func Shape(uri string) string {
	if t, err := uritemplate.Parse(uri); err == nil && t.Variables != nil {
		return t.Shape()
	}
	return uri
}

// Matches reports whether a URI fits a template.
func Matches(template, uri string) bool {
	t, err := uritemplate.Parse(template)
	if err != nil {
		return false
	}
	_, ok := t.Match(uritemplate.Normalize(uri))
	return ok
}

// Prompt is a function annotated with //mcp:prompt.
type Prompt struct {
	Name         string
	Title        string
	Description  string
	Icons        []string
	Meta         Meta
	InputSchema  string // clients see only Arguments
	Arguments    []Argument
	Loggable     Names    // as for a Tool
	Aliases      []string // former names
	Defaults     []Default
	Policy       Policy
	Timeout      time.Duration
	Questions    []Question
	Completions  []Completion
	WantsRequest bool
	Func         Func
}

// Entry returns the prompt as prompts/list has it.
func (p *Prompt) Entry() *mcp.Prompt {
	entry := &mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description, Icons: icons(p.Icons), Meta: p.Meta.wire()}
	for _, a := range p.Arguments {
		entry.Arguments = append(entry.Arguments, &mcp.PromptArgument{Name: a.Name, Title: a.Title, Description: a.Description, Required: a.Required})
	}
	return entry
}

// Completion suggests values for one argument of a prompt or template. It has
// either Values or the other fields.
type Completion struct {
	Argument string
	// Values is an enum's, as a client would send them.
	Values []string
	// InputSchema describes those of the owner's other arguments that Func takes,
	// none of them required; it may be empty. An argument that the user has not
	// yet filled in validly is left out.
	InputSchema string
	Arguments   []Argument
	Timeout     time.Duration
	// Func takes the typed text from [Request.Prefix] and returns [Suggestions].
	Func Func
}

// Cache is a resource's //mcp:cache. The zero value is private and at once stale.
type Cache struct {
	TTL    time.Duration
	Public bool
}

// Meta holds the JSON for each key of //mcp:meta.
type Meta map[string]string

func (m Meta) wire() mcp.Meta {
	if len(m) == 0 {
		return nil
	}
	meta := make(mcp.Meta, len(m))
	for key, value := range m {
		meta[key] = json.RawMessage(value)
	}
	return meta
}

func icons(urls []string) (list []mcp.Icon) {
	for _, url := range urls {
		list = append(list, mcp.Icon{Source: url})
	}
	return list
}

// Names is a list with commas between the names. A slice for each tool would
// make generated code slower to compile.
type Names string

// Has reports whether name is in the list.
func (n Names) Has(name string) bool {
	return n != "" && slices.Contains(strings.Split(string(n), ","), name)
}

// Argument is a top-level property of an input schema.
type Argument struct {
	Name               string
	Title, Description string // a prompt's only
	Required, IsList   bool
	HasPattern         bool // or an enum, on itself or its items; a template's only
}

// Header is an argument that a client repeats in the HTTP header Mcp-Param-Name.
type Header struct {
	Name string
	Path []string // the keys that lead to the argument
}

// HeadersIn finds the x-mcp-header keywords of an input schema. The generator
// calls it for each tool, and the runtime only for one that was added through the SDK.
func HeadersIn(schema []byte) []Header { return headersAt(schema, nil) }

func headersAt(schema []byte, path []string) (headers []Header) {
	if name := wire.Text(wire.Member(schema, "x-mcp-header")); name != "" && path != nil {
		headers = append(headers, Header{name, path})
	}
	wire.Members(wire.Member(schema, "properties"), func(name, property []byte) {
		headers = append(headers, headersAt(property, append(slices.Clip(path), string(name)))...)
	})
	return headers
}
