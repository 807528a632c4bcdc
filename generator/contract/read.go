package contract

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/generator/internal/textfile"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Parse reads a contract file or a server's saved lists. The lists may be a result, a bare array of
// tools, or one or more JSON-RPC replies, which may be in an event stream. Entries keep their order.
func Parse(data []byte) (*Contract, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	data = withoutEvents(data)
	switch err := Identify(data); {
	case err == nil:
		c := New(Server{})
		if err := json.Unmarshal(data, c); err != nil {
			return nil, explain(data, err)
		}
		return c, c.validate()
	case errors.Is(err, ErrNewer):
		return nil, fmt.Errorf("%w; upgrade mcpgen", err)
	}
	c, unfinished := &Contract{Format: Format, FromLists: true}, map[string]bool{}
	for dec := json.NewDecoder(bytes.NewReader(data)); ; {
		var raw json.RawMessage
		if err := dec.Decode(&raw); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, explain(data, err)
		}
		page, err := readPage(raw)
		if err != nil {
			return nil, explain(data, err)
		}
		if err := checkSpelling(raw); err != nil {
			return nil, err
		}
		restoreListed(page.Tools)
		for _, list := range c.addPage(page) {
			delete(unfinished, list)
			if page.NextCursor != "" {
				unfinished[list] = true
			}
		}
	}
	switch {
	case len(unfinished) > 0:
		return nil, errors.New("a list ends with a nextCursor, so entries are missing; append the later pages, or name the server itself")
	case c.Tools == nil && c.Resources == nil && c.ResourceTemplates == nil && c.Prompts == nil:
		return nil, errors.New(`neither a contract nor a tools/list result: it has no "tools"`)
	}
	return c, c.validate()
}

// page is the result of a list request or of initialize.
type page struct {
	Tools             []Tool             `json:"tools"`
	Resources         []Resource         `json:"resources"`
	ResourceTemplates []ResourceTemplate `json:"resourceTemplates"`
	Prompts           []Prompt           `json:"prompts"`
	NextCursor        string             `json:"nextCursor"`
	ServerInfo        mcp.Implementation `json:"serverInfo"`
	Instructions      string             `json:"instructions"`
}

func readPage(raw json.RawMessage) (page, error) {
	var reply struct {
		page
		Result *page                     `json:"result"`
		Error  *struct{ Message string } `json:"error"`
	}
	if raw[0] == '[' {
		err := json.Unmarshal(raw, &reply.Tools)
		return reply.page, err
	}
	switch err := json.Unmarshal(raw, &reply); {
	case err != nil:
		return page{}, err
	case reply.Error != nil:
		return page{}, fmt.Errorf("the saved reply is an error: %q", reply.Error.Message)
	case reply.Result != nil:
		return *reply.Result, nil
	}
	return reply.page, nil
}

// checkSpelling refuses tools whose schema is under the key that a model's API or a library uses. They
// would otherwise be read as tools without arguments.
func checkSpelling(raw json.RawMessage) error {
	page, _ := jsonschema.Parse(raw) // it has been decoded
	for _, tool := range slices.Concat(page.Items, page.Get("tools").Items, page.Get("result").Get("tools").Items) {
		for _, key := range []string{"input_schema", "parameters", "schema"} {
			if tool.Get("inputSchema").Missing() && !tool.Get(key).Missing() {
				return fmt.Errorf(`tool %q has %q where MCP has "inputSchema"; save the list with the protocol's own keys`, tool.Get("name").Text, key)
			}
		}
	}
	return nil
}

// addPage adds the entries of p to c, and returns the names of the lists that p has.
func (c *Contract) addPage(p page) (lists []string) {
	if p.ServerInfo.Name != "" {
		c.Server = Server{Name: p.ServerInfo.Name, Instructions: p.Instructions}
	}
	for name, continued := range map[string]bool{
		"tools": extend(&c.Tools, p.Tools), "resources": extend(&c.Resources, p.Resources),
		"templates": extend(&c.ResourceTemplates, p.ResourceTemplates), "prompts": extend(&c.Prompts, p.Prompts),
	} {
		if continued {
			lists = append(lists, name)
		}
	}
	return lists
}

// extend appends a page, if there is one. Even an empty page makes the list known.
func extend[T any](list *[]T, page []T) bool {
	if *list == nil {
		*list = page
	} else {
		*list = append(*list, page...)
	}
	return page != nil
}

// validate refuses entries whose name is missing or repeated.
func (c *Contract) validate() error {
	return errors.Join(
		distinct("tool", "name", c.Tools, func(t Tool) string { return t.Name }),
		distinct("resource", "uri", c.Resources, func(r Resource) string { return r.URI }),
		distinct("resource template", "uriTemplate", c.ResourceTemplates, func(r ResourceTemplate) string { return r.URITemplate }),
		distinct("prompt", "name", c.Prompts, func(p Prompt) string { return p.Name }),
		distinct("setting", "name", c.Settings, func(s Setting) string { return s.Name }),
	)
}

func distinct[T any](noun, key string, list []T, id func(T) string) error {
	seen := map[string]bool{}
	for i, entry := range list {
		name := id(entry)
		switch {
		case name == "":
			return fmt.Errorf("%s %d has no %q", noun, i+1, key)
		case seen[name]:
			return fmt.Errorf("%s %q is listed twice", noun, name)
		}
		seen[name] = true
	}
	return nil
}

// withoutEvents returns the data lines of an event stream, which is what curl saves from most servers.
// Other input is returned unchanged, since no line of JSON starts with "data:".
func withoutEvents(data []byte) []byte {
	var payload []byte
	for line := range bytes.Lines(data) {
		if rest, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			payload = append(payload, rest...)
		}
	}
	if payload == nil {
		return data
	}
	return payload
}

// explain rewrites an error from encoding/json, which mentions byte offsets and Go types.
func explain(data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		return fmt.Errorf("%w near line %d: %w", ErrSyntax, line, err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it is cut short", ErrSyntax)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return fmt.Errorf("neither a contract nor a tools/list result: found a JSON %s where an object belongs", wrong.Value)
		}
		return fmt.Errorf("%q cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "page."), wrong.Value)
	}
	return err
}
