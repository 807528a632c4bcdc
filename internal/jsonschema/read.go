package jsonschema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// draft is a version of JSON Schema.
type draft uint8

const (
	draft4 draft = iota
	draft6
	draft7
	draft2019
	draft2020
	allDrafts // every keyword counts, in the form that 2020-12 gives it
)

// Read returns the schema in v. It accepts any value, ignores $schema and
// takes the keywords of all drafts as rules. It never fetches a reference.
func Read(v Value) *Schema { return read(v, allDrafts) }

// ReadDraft is like [Read], but takes only the rules that a validator would
// enforce under the draft that $schema names, or else under 2020-12. Older
// spellings of tuples and exclusive bounds appear as 2020-12 spells them.
func ReadDraft(v Value) *Schema {
	for d, name := range []string{draft4: "/draft-04/", draft6: "/draft-06/", draft7: "/draft-07/", draft2019: "/2019-09/"} {
		if strings.Contains(v.Get("$schema").Text, name) {
			return read(v, draft(d))
		}
	}
	return read(v, draft2020)
}

type reader struct {
	draft   draft
	anchors map[anchor]*Schema
	refs    []*Schema // the schemas that have $ref
}

type anchor struct {
	resource *Schema
	name     string
}

func read(v Value, d draft) *Schema {
	root := &Schema{Value: v}
	root.resource = root
	r := reader{draft: d, anchors: map[anchor]*Schema{}}
	r.schema(root)
	for i := 0; i < len(r.refs); i++ { // resolving one reference can add more
		r.refs[i].Ref = r.resolve(r.refs[i])
	}
	return root
}

// schema reads the keywords of s and of its subschemas, unless that has been done.
func (r *reader) schema(s *Schema) {
	if s.Rules != nil {
		return
	}
	s.Rules, s.Malformed, s.subschemas = map[string]Value{}, map[string]Value{}, map[string][]*Schema{}
	r.identify(s)
	if s.Type != Object {
		return
	}
	for _, c := range s.expand() {
		name := r.keywordName(s, c)
		keyword, known := Keywords[name]
		if !known {
			continue
		}
		s.subschemas[name] = r.subschemas(c, keyword.Form)
		if !keyword.Form.Fits(c.Value) {
			s.Malformed[name] = c.Value
		} else if keyword.AppliesTo != 0 {
			s.Rules[name] = c.Value
		}
	}
	if r.draft != allDrafts {
		r.applyDraft(s)
	}
	if s.Has("$ref") {
		r.refs = append(r.refs, s)
	}
}

// keywordName returns the name in 2020-12 of a member of s, or "" if the draft ignores it.
func (r *reader) keywordName(s, member *Schema) string {
	isTuple := func() bool { return r.draft < draft2020 && s.Get("items").Type == Array }
	switch name := member.Key; {
	case r.draft == allDrafts:
		return name
	case name == "items" && isTuple():
		return "prefixItems"
	case name == "additionalItems" && isTuple() && !member.IsTrue():
		return "items"
	case name == "additionalItems", Keywords[name].since > r.draft, (name == "then" || name == "else") && s.Get("if").Missing():
		return ""
	default:
		return name
	}
}

func (r *reader) subschemas(keyword *Schema, form Form) (all []*Schema) {
	switch form {
	case OneSchema:
		all = []*Schema{keyword}
	case SchemaList, SchemaMap, dependencyMap:
		all = slices.Clone(keyword.expand())
	}
	all = slices.DeleteFunc(all, func(s *Schema) bool { return !OneSchema.Fits(s.Value) })
	for _, s := range all {
		r.schema(s)
	}
	return all
}

func (r *reader) applyDraft(s *Schema) {
	for inclusive, exclusive := range map[string]string{"minimum": "exclusiveMinimum", "maximum": "exclusiveMaximum"} {
		if r.draft == draft4 && s.Get(exclusive).IsTrue() && s.Has(inclusive) {
			s.Rules[exclusive] = s.Rules[inclusive]
			delete(s.Rules, inclusive)
		}
	}
	// Until 2019-09, $ref overrides the keywords beside it.
	if r.draft < draft2019 && s.Has("$ref") {
		s.Rules, s.subschemas = map[string]Value{"$ref": s.Rules["$ref"]}, nil
	}
}

// identify notes whether references inside s start from s, and the anchors that name s.
func (r *reader) identify(s *Schema) {
	id := s.Get("$id").Text
	if r.draft == draft4 {
		id = s.Get("id").Text
	}
	if r.draft < draft2019 && !s.Get("$ref").Missing() {
		return
	}
	uri, fragment, _ := strings.Cut(id, "#")
	if uri != "" {
		s.resource = s
	}
	for _, name := range []string{fragment, s.Get("$anchor").Text, s.Get("$dynamicAnchor").Text} {
		if name != "" {
			r.anchors[anchor{s.resource, name}] = s
		}
	}
}

// resolve returns the target of the $ref in s, or nil if it is not in this document.
func (r *reader) resolve(s *Schema) *Schema {
	fragment, isLocal := strings.CutPrefix(s.Rules["$ref"].Text, "#")
	pointer, err := url.PathUnescape(fragment)
	switch {
	case !isLocal || err != nil:
		return nil
	case pointer == "" || pointer == "/" && r.draft != allDrafts: // the validator reads #/ as #
		return s.resource
	case pointer[0] != '/':
		return r.anchors[anchor{s.resource, pointer}]
	}
	target := s.resource.descend(pointer)
	if target == nil || !OneSchema.Fits(target.Value) {
		return nil
	}
	r.schema(target) // it may be under a key that is not a keyword
	return target
}

func (s *Schema) descend(pointer string) *Schema {
	for _, key := range Split(pointer) {
		s.expand()
		if s = s.byKey[key]; s == nil {
			break
		}
	}
	return s
}

// expand returns a node for each item or member of s, which may or may not be a schema.
func (s *Schema) expand() []*Schema {
	if s.byKey != nil {
		return s.children
	}
	s.byKey = map[string]*Schema{}
	add := func(key string, v Value) {
		child := &Schema{Value: v, Key: key, parent: s, resource: s.resource}
		s.children, s.byKey[key] = append(s.children, child), child
	}
	for i, item := range s.Items {
		add(strconv.Itoa(i), item)
	}
	for _, m := range s.Members {
		add(m.Key, m.Value)
	}
	s.children = slices.DeleteFunc(s.children, func(c *Schema) bool { return s.byKey[c.Key] != c }) // a repeated key
	return s.children
}
