package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/protobuf"
)

// updateMask returns the field that says which fields an update changes, or nil. Without it, the update
// replaces them all. A message that is one of several operations, such as a delete, has no use for it in the others.
func updateMask(m *protobuf.Message) *protobuf.Field {
	i := slices.IndexFunc(m.Fields, func(f *protobuf.Field) bool { return f.Name == "update_mask" })
	if i < 0 || m.Oneofs != nil && !strings.HasSuffix(m.Name, "Request") {
		return nil
	}
	return m.Fields[i]
}

// limitMask keeps an update's mask from naming a field that //mcp:args leaves out of the resource, which
// would erase that field. The resource is the only other message in the request.
func limitMask(mask *protobuf.Field, members []member, fields []*Field) {
	resources := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		t, _ := pointee(m.goType)
		return m.Field == mask || !IsMessageType(t) || isProtoKnown(t)
	})
	if mask == nil || len(resources) != 1 {
		return
	}
	in := Func{Input: &Value{Shape: Object{fields}}}
	maskField, resource := in.argumentCalled(mask.JSONName), in.argumentCalled(resources[0].JSONName)
	if maskField == nil || resource == nil {
		return
	}
	paths, narrowed := maskPaths(resource.Value, map[*Def]bool{})
	rules := &maskField.Value.Inner().Rules
	if s, _ := maskField.Value.Inner().Shape.(Scalar); s.Codec != "ProtoFieldMask" || !narrowed || paths == nil {
		return
	}
	for i, k := range rules.Keywords {
		if k.Name == "pattern" && !k.Pos.IsValid() {
			path := "(" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(paths, " ")), " ", "|") + `)(\.` + maskName + ")*"
			rules.Keywords[i].Text, rules.Examples = "^"+path+"(,"+path+")*$", nil
		}
	}
}

// maskPaths returns the shortest paths to the parts of a message that the caller can send whole.
// narrowed reports whether //mcp:args leaves out any part.
// skip holds the definitions that are being visited, or that turned out to be whole.
func maskPaths(v *Value, skip map[*Def]bool) (paths []string, narrowed bool) {
	def, ok := v.Inner().Shape.(*Def)
	if !ok || skip[def] {
		return nil, false
	}
	skip[def] = true
	defer func() { skip[def] = !narrowed }()
	narrowed = def.Body.partial
	for _, f := range def.Body.Fields() {
		inner, innerNarrowed := maskPaths(f.Value, skip)
		if !innerNarrowed {
			paths = append(paths, f.Name)
			continue
		}
		narrowed = true
		for _, path := range inner {
			paths = append(paths, f.Name+"."+path)
		}
	}
	return paths, narrowed
}
