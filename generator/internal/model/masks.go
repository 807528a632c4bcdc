package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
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
func limitMask(request *Value, mask *protobuf.Field, members []member) {
	resources := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		t, _ := pointee(m.goType)
		return m.Field == mask || !IsMessageType(t) || isProtoKnown(t)
	})
	if mask == nil || len(resources) != 1 {
		return
	}
	in := Func{Input: request}
	maskField, resource := in.argumentCalled(mask.JSONName), in.argumentCalled(resources[0].JSONName)
	if maskField == nil || resource == nil {
		return
	}
	walk := maskWalk{skip: map[*Def]bool{}}
	paths, narrowed := walk.paths(resource.Value)
	if walk.replaced != nil {
		request.deferFinding(request.Pos, diag.ZeroedField, "an update replaces all the items of %s, and so erases what //mcp:args leaves out of them; "+
			"name the whole field there, merge the items in a function of your own, or add //mcp:allow %s", strings.Join(walk.replaced, " and "), diag.ZeroedField.Name)
	}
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

// maskWalk finds what a mask may name.
type maskWalk struct {
	skip map[*Def]bool // the definitions that are being visited, or that turned out to be whole
	// replaced names the lists and maps whose items //mcp:args narrows. An update replaces all their items.
	replaced []string
}

// paths returns the shortest paths to the parts of a message that the caller can send whole.
// narrowed reports whether //mcp:args leaves out any part.
func (w *maskWalk) paths(v *Value) (paths []string, narrowed bool) {
	def, ok := v.Inner().Shape.(*Def)
	if !ok || w.skip[def] {
		return nil, false
	}
	w.skip[def] = true
	defer func() { w.skip[def] = !narrowed }()
	narrowed = def.Body.partial
	for _, f := range def.Body.Fields() {
		if w.narrowsItems(f.Value) {
			w.replaced = append(w.replaced, f.Link)
		}
		inner, innerNarrowed := w.paths(f.Value)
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

func (w *maskWalk) narrowsItems(v *Value) (narrowed bool) {
	switch s := v.Shape.(type) {
	case List:
		_, narrowed = w.paths(s.Elem)
	case Map:
		_, narrowed = w.paths(s.Elem)
	}
	return narrowed
}
