package model

import (
	"go/types"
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
// would erase that field. It also says how a mask spells the fields whose JSON names will not do there.
func (r *resolver) limitMask(request *Value, m *protobuf.Message, at site) {
	mask := updateMask(m)
	if mask == nil {
		return
	}
	maskField := (&Func{Input: request}).argumentCalled(mask.JSONName)
	if maskField == nil {
		return
	}
	walk := maskWalk{resolver: r, at: at, mask: maskField, visiting: map[*Value]bool{}, narrowed: map[*Value]bool{}}
	paths, narrowed := walk.rootPaths(walk.roots(request, m))
	if walk.replaced != nil {
		request.deferFinding(request.Pos, diag.ZeroedField, "an update replaces all the items of %s, and so erases what //mcp:args leaves out of them; "+
			"name the whole field there, merge the items in a function of your own, or add //mcp:allow %s", strings.Join(walk.replaced, " and "), diag.ZeroedField.Name)
	}
	s, _ := maskField.Value.Inner().Shape.(Scalar)
	isFieldMask := s.Codec == "ProtoFieldMask"
	if narrowed && (!isFieldMask || paths == nil) {
		request.deferFinding(request.Pos, diag.ZeroedField, "%s could name a field that //mcp:args leaves out, and so erase it; "+
			"set the mask in a function of your own, or add //mcp:allow %s", maskField.Link, diag.ZeroedField.Name)
		return
	} else if !isFieldMask {
		return
	}
	name := maskName
	if walk.respelled != nil {
		maskField.Value.addSentence("In a path, write " + strings.Join(walk.respelled, ", ") + ".")
	}
	if request.holds(walk.hasNumberedField, nil) {
		name += `(_[0-9][A-Za-z0-9]*)*`
	}
	rules := &maskField.Value.Inner().Rules
	for i, k := range rules.Keywords {
		switch {
		case k.Name != "pattern" || k.Pos.IsValid():
		case narrowed:
			path := "(" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(paths, " ")), " ", "|") + `)(\.` + name + ")*"
			rules.Keywords[i].Text, rules.Examples = "^"+path+"(,"+path+")*$", nil
		default:
			rules.Keywords[i].Text = strings.ReplaceAll(k.Text, maskName, name)
		}
	}
}

// maskWalk finds what a mask may name.
type maskWalk struct {
	*resolver
	at   site
	mask *Field

	visiting map[*Value]bool // the bodies of the messages that the current path leads through
	narrowed map[*Value]bool // the answers of isNarrowed
	// replaced names the lists and maps whose items //mcp:args narrows. An update replaces all their items.
	replaced []string
	// respelled says how to write the fields whose names in a mask are not their JSON names.
	respelled []string
}

// maskRoot is a message at which a mask's paths may begin.
type maskRoot struct {
	message *protobuf.Message
	body    *Value // nil if //mcp:args leaves it all out
}

// roots returns the resource that a request is named after, as UpdateJobRequest is after Job. If there is
// none, the paths may begin at any of the request's messages, or at the request itself.
func (w *maskWalk) roots(request *Value, m *protobuf.Message) []maskRoot {
	var named []maskRoot
	all := []maskRoot{{m, request}}
	for _, member := range w.membersOf(request.Go, m, w.at) {
		t := member.goType
		if list, ok := t.(*types.Slice); ok {
			t = list.Elem()
		}
		t, _ = pointee(t)
		root := maskRoot{message: w.message(t)}
		if root.message == nil || member.OutputOnly {
			continue
		}
		if f := (&Func{Input: request}).argumentCalled(member.JSONName); f != nil {
			root.body = messageBody(f.Value)
			if list, ok := f.Value.Shape.(List); ok {
				root.body = messageBody(list.Elem)
			}
		}
		if all = append(all, root); strings.Contains(strings.TrimSuffix(m.Name, "Request"), root.message.Name) {
			named = append(named, root)
		}
	}
	if named != nil {
		return named
	}
	return all
}

// messageBody returns the body of the message that v is or points to, or nil.
func messageBody(v *Value) *Value {
	if def, ok := v.Inner().Shape.(*Def); ok {
		return def.Body
	}
	return nil
}

// rootPaths returns the paths that erase nothing, at whichever of the roots the service begins them.
// narrowed reports whether //mcp:args leaves out any part of a root.
func (w *maskWalk) rootPaths(roots []maskRoot) (paths []string, narrowed bool) {
	own := make([][]string, len(roots))
	for i, root := range roots {
		narrowed = narrowed || root.body == nil || w.isNarrowed(root.body)
		if root.body != nil {
			own[i] = w.paths(root.body)
		}
	}
	for _, path := range slices.Concat(own...) {
		first, _, _ := strings.Cut(path, ".")
		isSafe := !slices.Contains(paths, path)
		for i, root := range roots {
			hasField := slices.ContainsFunc(root.message.Fields, func(f *protobuf.Field) bool { return f.MaskName() == first })
			isSafe = isSafe && (!hasField || slices.Contains(own[i], path) || slices.Contains(own[i], first))
		}
		if isSafe {
			paths = append(paths, path)
		}
	}
	return paths, narrowed
}

// paths returns the shortest paths to the parts of a message that the caller can send whole.
func (w *maskWalk) paths(body *Value) (paths []string) {
	if !body.IsMessage() || w.visiting[body] {
		return nil
	}
	w.visiting[body] = true
	defer delete(w.visiting, body)
	for _, f := range body.Fields() {
		name := w.maskName(body, f)
		if f == w.mask || name == "" {
			continue
		}
		if name != f.Name {
			w.respelled = appendOnce(w.respelled, f.Name+" as "+name)
		}
		switch inner := messageBody(f.Value); {
		case !w.isNarrowed(f.Value):
			paths = append(paths, name)
		case inner == nil: // a list or a map
			paths, w.replaced = append(paths, name), appendOnce(w.replaced, f.Link)
		default:
			for _, path := range w.paths(inner) {
				paths = append(paths, name+"."+path)
			}
		}
	}
	return paths
}

// isNarrowed reports whether //mcp:args leaves out a part of v, at any depth.
func (w *maskWalk) isNarrowed(v *Value) bool {
	narrowed, ok := w.narrowed[v]
	if !ok {
		narrowed = v.holds(func(v *Value) bool { return v.partial }, nil)
		w.narrowed[v] = narrowed
	}
	return narrowed
}

var numbered = regexp.MustCompile(`_[0-9]`)

// hasNumberedField reports whether v is a message with a field such as line_1, whose underscore stays in a mask.
func (w *maskWalk) hasNumberedField(v *Value) bool {
	return v.IsMessage() && slices.ContainsFunc(v.Fields(), func(f *Field) bool { return numbered.MatchString(w.maskName(v, f)) })
}

// maskName returns how a mask names a field of a message's body, or "" if it cannot.
func (w *maskWalk) maskName(body *Value, f *Field) string {
	for _, declared := range w.message(body.Go).Fields {
		if declared.JSONName == f.Name {
			return declared.MaskName()
		}
	}
	return ""
}

func appendOnce(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}
