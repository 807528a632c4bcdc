package importer

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/schema"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
)

// source is an imported schema without the parts that cannot be served.
type source struct {
	*validator.Validator
	tree    jsonschema.Value
	dropped []string // each says what and why

	keepsOpen bool // an object that asks for other keys besides its properties is not closed
}

const (
	emptyObject = `{"type":"object","properties":{}}`
	draft4      = "http://json-schema.org/draft-04/schema#"
	draft7      = "http://json-schema.org/draft-07/schema#"
)

// newSource compiles a schema, and drops each keyword that keeps it from compiling or being served.
func newSource(raw json.RawMessage) (*source, error) {
	tree, _ := jsonschema.Parse(raw)
	switch {
	case tree.Missing(), tree.Type == jsonschema.Null:
		tree, _ = jsonschema.Parse([]byte(emptyObject))
	case tree.Type != jsonschema.Object:
		return nil, fmt.Errorf("it is a JSON %s, not an object", tree.Type)
	}
	s := &source{tree: tree}
	s.chooseDraft()
	s.rewriteNullable()
	if s.tree.Get("type").Missing() {
		s.set("/type", jsonschema.NewString("object"))
	}
	s.tree.Walk(func(v jsonschema.Value, pointer string) {
		ref := v.Get("$ref").Text
		if target, err := url.PathUnescape(ref); err == nil && strings.HasPrefix(ref, "#/") && s.tree.Find(target[1:]) == nil {
			s.drop(pointer+"/$ref", "it leads nowhere")
		}
	})
	for {
		var faults []validator.Fault
		s.Validator, faults = validator.Compile(s.tree)
		if faults == nil {
			faults = append(s.badLiterals(), schema.HeaderFaults(s.Root)...)
		}
		if faults == nil {
			s.pruneDefinitions()
			return s, nil
		}
		before := len(s.dropped)
		for _, f := range faults {
			reason, _, _ := strings.Cut(f.Message, "; ") // the remedy is for whoever owns the schema
			s.drop(f.Pointer, reason)
		}
		if len(s.dropped) == before {
			return nil, errors.New(faults[0].Message)
		}
	}
}

// chooseDraft keeps $schema, which hosts refuse, only if the schema would mean something else without it.
func (s *source) chooseDraft() {
	var needed string
	s.tree.Walk(func(v jsonschema.Value, _ string) {
		if v.Get("exclusiveMinimum").Type == jsonschema.Boolean || v.Get("exclusiveMaximum").Type == jsonschema.Boolean {
			needed = draft4
		} else if v.Get("items").Type == jsonschema.Array {
			needed = cmp.Or(needed, draft7)
		}
	})
	if needed == "" {
		s.set("/$schema", jsonschema.Value{})
	} else if s.tree.Get("$schema").Missing() {
		s.set("/$schema", jsonschema.NewString(needed))
	}
}

func (s *source) badLiterals() (faults []validator.Fault) {
	for _, schema := range jsonschema.Reachable(s.Root) {
		for _, keyword := range []string{"default", "examples"} {
			values := []jsonschema.Value{schema.Get(keyword)}
			if keyword == "examples" {
				values = values[0].Items
			}
			if slices.ContainsFunc(values, func(v jsonschema.Value) bool {
				return !v.Missing() && !s.accepts(v, schema)
			}) {
				faults = append(faults, validator.Fault{Pointer: schema.Pointer() + "/" + keyword, Message: "it fails its own schema"})
			}
		}
	}
	return faults
}

// accepts reports whether the generated server would take v under all the schemas.
func (s *source) accepts(v jsonschema.Value, schemas ...*jsonschema.Schema) bool {
	return s.Allows(v, schemas...) && hasValidBase64(v, schemas...)
}

// hasValidBase64 reports whether v has valid base64 wherever the schemas require it. The validator does not check this.
func hasValidBase64(v jsonschema.Value, schemas ...*jsonschema.Schema) bool {
	schemas = jsonschema.Possible(schemas...)
	var items []*jsonschema.Schema
	for _, schema := range schemas {
		items = append(items, schema.ItemSchemas()...)
		if v.Type == jsonschema.String && schema.Get("contentEncoding").Text == "base64" {
			_, err := base64.StdEncoding.DecodeString(v.Text)
			return err == nil
		}
	}
	return !slices.ContainsFunc(v.Items, func(item jsonschema.Value) bool { return !hasValidBase64(item, items...) }) &&
		!slices.ContainsFunc(v.Members, func(m jsonschema.Member) bool {
			return !hasValidBase64(m.Value, jsonschema.Property(m.Key, schemas...)...)
		})
}

// pruneDefinitions removes unused definitions, because some servers send all of theirs with every tool.
func (s *source) pruneDefinitions() {
	used := map[string]bool{}
	for _, schema := range jsonschema.Reachable(s.Root) {
		if tokens := strings.Split(schema.Pointer(), "/"); len(tokens) > 2 {
			used["/"+tokens[1]], used[strings.Join(tokens[:3], "/")] = true, true
		}
	}
	for _, section := range []string{"$defs", "definitions"} {
		pointers := []string{"/" + section}
		for _, def := range s.tree.Get(section).Members {
			pointers = append(pointers, jsonschema.Join(pointers[0], def.Key))
		}
		for _, pointer := range pointers {
			if !used[pointer] {
				s.set(pointer, jsonschema.Value{})
			}
		}
	}
}

// drop removes the member at a pointer. If the pointer leads into an array, it removes the member that
// holds the array.
func (s *source) drop(pointer, reason string) {
	for pointer != "" {
		parent := pointer[:strings.LastIndexByte(pointer, '/')]
		if v := s.tree.Find(parent); v != nil && v.Type == jsonschema.Array {
			pointer = parent
			continue
		}
		if s.tree.Find(pointer) != nil {
			s.set(pointer, jsonschema.Value{})
			s.dropped = append(s.dropped, fmt.Sprintf("%s is left out: %s", pointer, reason))
		}
		return
	}
}

// set gives an object's member a value, or removes it if the value is missing.
func (s *source) set(pointer string, value jsonschema.Value) {
	i := strings.LastIndexByte(pointer, '/')
	object, key := s.tree.Find(pointer[:i]), jsonschema.Split(pointer[i:])[0]
	if object == nil {
		return
	}
	// If a key is repeated, this removes the first, because most readers keep the last.
	start, end := len(object.Members), len(object.Members)
	if at := slices.IndexFunc(object.Members, func(m jsonschema.Member) bool { return m.Key == key }); at >= 0 {
		start, end = at, at+1
	}
	var member []jsonschema.Member
	if !value.Missing() {
		member = []jsonschema.Member{{Key: key, Value: value}}
	}
	object.Members = slices.Concat(object.Members[:start], member, object.Members[end:])
}
