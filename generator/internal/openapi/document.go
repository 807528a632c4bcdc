// Package openapi reads an OpenAPI 3.0 or 3.1 document. For each operation it
// gives the JSON Schema of a tool's arguments, and says where in a request each
// of them goes. It reads no other file and fetches nothing.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/textfile"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

// ErrNotOpenAPI is the error for a file that does not claim to be an OpenAPI document.
var ErrNotOpenAPI = errors.New(`it is not an OpenAPI document, which has a key "openapi" at its top`)

// Document is an API's description.
type Document struct {
	Title      string
	Server     string // the URL of its first server, if it names one
	Operations []*Operation
	Schemes    []*Scheme
	Notes      []string // what is left out of Operations

	root jsonschema.Value
}

// Operation is a method on a path.
type Operation struct {
	ID           string // its operationId, or else its tool's name
	Tool         string // a name for its tool
	Method, Path string
	Summary      string
	Tags         []string

	value, pathItem jsonschema.Value
}

func (op *Operation) route() string { return op.Method + " " + op.Path }

var (
	claim     = regexp.MustCompile(`(?m)(^|[{,])\s*["']?(openapi|swagger)["']?\s*:\s*["']?\d`)
	supported = regexp.MustCompile(`^3\.[01](\.|$)`)
	methods   = strings.Fields("get put post delete options head patch trace")
)

// Parse reads a document in JSON or YAML.
func Parse(data []byte) (*Document, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	root, err := parse(data)
	version := cmp.Or(root.Get("openapi").Text, root.Get("swagger").Text)
	switch {
	case err != nil && claim.Match(data):
		return nil, err
	case version == "":
		return nil, ErrNotOpenAPI
	case !supported.MatchString(version):
		return nil, fmt.Errorf("it is in version %q of OpenAPI; convert it to 3.0 or 3.1", version)
	}
	d := &Document{root: root, Title: root.Get("info").Get("title").Text, Server: firstServer(root)}
	d.readSchemes()
	for _, path := range root.Get("paths").Members {
		if !strings.HasPrefix(path.Key, "x-") {
			d.readPath(path.Key, path.Value)
		}
	}
	if hooks := root.Get("webhooks").Members; len(hooks) > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("webhooks, such as %q, are left out, since they are requests that the API sends", hooks[0].Key))
	}
	return d, nil
}

func firstServer(v jsonschema.Value) string {
	if servers := v.Get("servers").Items; len(servers) > 0 {
		return servers[0].Get("url").Text
	}
	return ""
}

func (d *Document) readPath(path string, item jsonschema.Value) {
	item, err := d.resolve(item)
	if err != nil {
		d.Notes = append(d.Notes, fmt.Sprintf("the path %q is left out: %v", path, err))
	}
	for _, m := range item.Members {
		method := strings.ToLower(m.Key)
		if !slices.Contains(methods, method) {
			continue
		}
		op := &Operation{
			ID: m.Value.Get("operationId").Text, Method: strings.ToUpper(method), Path: path, Tags: m.Value.Get("tags").Texts(),
			Summary: cmp.Or(m.Value.Get("summary").Text, item.Get("summary").Text), value: m.Value, pathItem: item,
		}
		op.Tool = cmp.Or(toolName(op.ID), toolName(method+" "+strings.ReplaceAll(path, "{", "by ")))
		op.ID = cmp.Or(op.ID, op.Tool)
		d.Operations = append(d.Operations, op)
	}
}

var notInToolName = regexp.MustCompile(`[^a-z0-9]+`)

func toolName(text string) string {
	return strings.Trim(notInToolName.ReplaceAllString(annotations.SnakeCase(text), "_"), "_")
}

// find returns what a $ref leads to.
func (d *Document) find(ref string) (jsonschema.Value, error) {
	pointer, isLocal := strings.CutPrefix(ref, "#")
	if !isLocal {
		return jsonschema.Value{}, fmt.Errorf("the $ref %q leads out of the document, and is never fetched", ref)
	}
	if decoded, err := url.PathUnescape(pointer); err == nil && strings.HasPrefix(decoded, "/") {
		if v := d.root.Find(decoded); v != nil {
			return *v, nil
		}
	}
	return jsonschema.Value{}, fmt.Errorf("the $ref %q leads nowhere", ref)
}

// resolve follows $ref until it reaches an object without one. What stands beside a $ref replaces what its target has.
func (d *Document) resolve(v jsonschema.Value) (jsonschema.Value, error) {
	for seen := map[string]bool{}; !v.Get("$ref").Missing(); {
		ref := v.Get("$ref").Text
		target, err := d.find(ref)
		if seen[ref] {
			err = fmt.Errorf("the $ref %q leads to itself", ref)
		}
		if err != nil {
			return jsonschema.Value{}, err
		}
		for _, m := range v.Members {
			if m.Key != "$ref" {
				target = target.With(m.Key, m.Value)
			}
		}
		v, seen[ref] = target, true
	}
	return v, nil
}

// Select returns, in the document's order, the operations that have one of the names or one of the
// tags. A name is an ID, a tool's name, or a method and a path.
func (d *Document) Select(names, tags []string) ([]*Operation, error) {
	chosen := map[*Operation]bool{}
	var errs []error
	choose := func(words []string, what string, labels func(*Operation) []string) {
		for _, word := range words {
			word = strings.Join(strings.Fields(word), " ")
			var all []string
			for _, op := range d.Operations {
				all = append(all, labels(op)...)
			}
			if !slices.Contains(all, word) { // letter case counts only where it tells two apart
				i := slices.IndexFunc(all, func(label string) bool { return strings.EqualFold(label, word) })
				if i < 0 {
					errs = append(errs, fmt.Errorf("no operation %s %q%s", what, word, suggest.Clause(word, all)))
					continue
				}
				word = all[i]
			}
			for _, op := range d.Operations {
				chosen[op] = chosen[op] || slices.Contains(labels(op), word)
			}
		}
	}
	choose(names, "is named", func(op *Operation) []string { return []string{op.ID, op.Tool, op.route()} })
	choose(tags, "has the tag", func(op *Operation) []string { return op.Tags })
	return slices.DeleteFunc(slices.Clone(d.Operations), func(op *Operation) bool { return !chosen[op] }), errors.Join(errs...)
}
