// Package contract reads, writes and compares mcp_contract.json: the record of
// what a server's clients see.
package contract

import (
	"bytes"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// FileName is the name of the contract beside a package's source.
	FileName = "mcp_contract.json"
	// Format is the version of the file's layout.
	Format = 1
)

// Contract holds a server's entries in their wire shape, each list sorted by name.
//
// A contract that was not read from a contract file may be incomplete: a nil list, or a Server without
// a name, is unknown rather than empty.
type Contract struct {
	Format            int                `json:"format"`
	Server            Server             `json:"server"`
	Tools             []Tool             `json:"tools"`
	Resources         []Resource         `json:"resources"`
	ResourceTemplates []ResourceTemplate `json:"resourceTemplates"`
	Prompts           []Prompt           `json:"prompts"`
	// Settings are the server's environment variables, which no list shows.
	Settings []Setting `json:"settings,omitempty"`
	// FromLists is set if the entries came from a server's lists, so their Extra is unknown.
	FromLists bool `json:"-"`
}

// Server holds the facts about a server as a whole.
type Server struct {
	Name         string `json:"name"`
	Instructions string `json:"instructions,omitempty"`
	// Major is the number of //mcp:major, or 0 if there is none; see [Server.MajorVersion].
	Major int `json:"major,omitempty"`
	// Includes lists the import paths of the other packages whose entries are here.
	Includes []string `json:"includes,omitempty"`
}

// MajorVersion returns the major version, which is 1 unless the server says otherwise.
func (s Server) MajorVersion() int {
	return max(s.Major, 1)
}

// Tool is an entry of tools/list. Unlike the SDK's type it keeps the order and
// the digits of its schemas. In a contract file they have every rule, including
// those that hosts are not sent.
type Tool struct {
	Name         string               `json:"name"`
	Title        string               `json:"title,omitempty"`
	Description  string               `json:"description,omitempty"`
	Annotations  *mcp.ToolAnnotations `json:"annotations,omitempty"`
	InputSchema  json.RawMessage      `json:"inputSchema"`
	OutputSchema json.RawMessage      `json:"outputSchema,omitempty"`
	Icons        []mcp.Icon           `json:"icons,omitempty"`
	Meta         mcp.Meta             `json:"_meta,omitempty"`
	Extra        Extra                `json:"x-mcpgen,omitzero"`
}

// Resource is an entry of resources/list.
type Resource struct {
	mcp.Resource
	Extra Extra `json:"x-mcpgen,omitzero"`
}

// ResourceTemplate is an entry of resources/templates/list.
type ResourceTemplate struct {
	mcp.ResourceTemplate
	Extra Extra `json:"x-mcpgen,omitzero"`
}

// Prompt is an entry of prompts/list.
type Prompt struct {
	mcp.Prompt
	Extra Extra `json:"x-mcpgen,omitzero"`
}

// Extra holds the facts about an entry that callers depend on but that the lists do not show.
type Extra struct {
	// InputSchema has the rules for a prompt's arguments or a template's variables.
	InputSchema json.RawMessage `json:"inputSchema,omitempty"`
	// OutputSchema describes the contents of a resource that is a Go value, as JSON.
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
	Questions    []Question      `json:"questions,omitempty"`
	// Aliases are the former names of a tool or prompt: callable, but not listed.
	Aliases []string `json:"aliases,omitempty"`
	// FieldAliases maps the JSON Pointer of a property in the input schema, such
	// as /properties/lines/items/properties/sku, to its former names.
	FieldAliases map[string][]string `json:"fieldAliases,omitempty"`
	// FieldRules maps the JSON Pointer of a value in the input schema to rules that are not published.
	FieldRules map[string]FieldRules `json:"fieldRules,omitempty"`
	// HandWritten is set if a tool's input schema comes from //mcp:input, and so is published as it is.
	HandWritten bool `json:"handWritten,omitempty"`
	// Scopes lists the scopes that a caller must have, all of them.
	Scopes []string `json:"scopes,omitempty"`
	// Groups lists the groups by which a deployment can choose the entry.
	Groups []string `json:"groups,omitempty"`
	// Task is set if a call of the tool can become a task.
	Task *Task `json:"task,omitempty"`
}

// Task holds the options of a tool's //mcp:task directive.
type Task struct {
	Required bool `json:"required,omitempty"` // a client without the extension is refused
	AskFirst bool `json:"askFirst,omitempty"` // questions come before the task exists
}

// Words returns the options as they are written after the directive.
func (t *Task) Words() (words []string) {
	if t.Required {
		words = append(words, "required")
	}
	if t.AskFirst {
		words = append(words, "askfirst")
	}
	return words
}

// FieldRules are the limits that a value's Go type enforces and its schema does not publish.
type FieldRules struct {
	Minimum json.Number `json:"minimum,omitempty"`
	Maximum json.Number `json:"maximum,omitempty"`
	Syntax  string      `json:"syntax,omitempty"` // names the type whose unmarshaler reads it
}

// Question is a question that the user may be asked before the function runs.
type Question struct {
	Key      string          `json:"key"`
	Optional bool            `json:"optional,omitempty"` // the function runs without an answer too
	Schema   json.RawMessage `json:"schema,omitempty"`   // of the answer; none for a confirmation
}

// New returns the contract of a server that offers nothing yet.
func New(server Server) *Contract {
	return &Contract{
		Format:            Format,
		Server:            server,
		Tools:             []Tool{},
		Resources:         []Resource{},
		ResourceTemplates: []ResourceTemplate{},
		Prompts:           []Prompt{},
	}
}

// Marshal returns the file's contents.
func (c *Contract) Marshal() ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(c)
	return buf.Bytes(), err
}
