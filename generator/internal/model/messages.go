package model

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/protobuf"
)

// This file resolves a protobuf message as an object, by its descriptor and not by its Go struct.

// messageObject is [resolver.object] for a message.
func (r *resolver) messageObject(v *Value, m *protobuf.Message, at site) (names []string) {
	members := r.membersOf(v.Go, m, at)
	for _, member := range members {
		names = append(names, member.JSONName)
	}
	mask := updateMask(m)
	if r.input && mask != nil && !slices.ContainsFunc(at.paths.only, func(p fieldPath) bool { return strings.HasPrefix(p.rest, mask.JSONName) }) {
		at.paths = at.paths.keeping(mask.JSONName)
	}
	shares := divide(at.paths, names)
	var object Object
	for _, member := range members {
		f := &Field{Name: member.JSONName, Link: r.typeName(v.Go) + "." + member.Name, Path: Path{member.hop}, Oneof: member.Oneof}
		if r.messageField(v, f, member, r.enterField(r.memberSite(f, member, member.Field == mask, names, at), shares[f.Name])) {
			r.checkJSONName(f, object.Fields, at)
			object.Fields = append(object.Fields, f)
		} else if !member.OutputOnly {
			v.partial = true
		}
	}
	v.Shape = object
	v.flagZeroed(r.typeName(v.Go))
	if r.input {
		v.flagUnsupported(m.Unsupported, r.reader.Of(objectOf(v.Go)).Pos, r.typeName(v.Go))
		describeOneofs(m, object.Fields)
		r.limitMask(v, m, at)
	}
	return names
}

// memberSite returns the site of a message's field, with keywords for what its options say.
func (r *resolver) memberSite(f *Field, m member, isMask bool, names []string, from site) site {
	at := site{
		pos: m.notes.Pos, chain: from.chain.To(f.Link), doc: protobuf.Summary(m.notes.Doc), proto: &protoSite{link: f.Link},
		workaround: "leave the field out with " + r.chooser.String(), enclosing: from.enclosing,
	}
	add := func(wanted bool, name, text string) {
		if wanted {
			at.keywords = append(at.keywords, annotations.NewKeyword(name, text, token.Position{}))
		}
	}
	add(m.Deprecated, "deprecated", "true")
	add(m.OutputOnly && m.InputOnly, "-", "true")
	add(m.OutputOnly && !m.InputOnly, "readOnly", "true")
	add(m.InputOnly && !m.OutputOnly, "writeOnly", "true")
	if !r.input {
		return at
	}
	add(m.Redacted && !m.InputOnly && !m.OutputOnly, "writeOnly", "true") // so that it is not logged; results still have it
	at.proto.Rules, at.proto.nonZero = m.Rules, m.Rules.Required && !m.HasPresence
	add(!slices.Contains(names, m.Name), "alias", m.Name)
	add(m.GroupName != "" && !slices.Contains(names, m.GroupName), "alias", m.GroupName)
	add(m.Oneof == nil && (isMask || m.Required || m.Rules.Required || !m.HasPresence && r.rulesRejectZero(m.goType, m.Rules)), "required", "true")
	if isMask {
		at.doc, at.proto.nonZero = strings.Join(protobuf.Paragraphs(m.notes.Doc), "\n\n"), true
	}
	return at
}

// messageField resolves a field of the message outer, and reports false if it is left out.
func (r *resolver) messageField(outer *Value, f *Field, m member, at site) bool {
	f.OmitEmpty = r.input // a field may be left out of a call unless a keyword requires it
	if k, ok := at.keywords.Get("default"); ok && r.input {
		if m.Oneof != nil {
			r.errorf(at.atKeyword(k), diag.Keyword, "%s would replace the caller's choice in the oneof %s; remove it, and set the field in a function of your own", k, m.Oneof.Name)
		}
		_, at.keywords = at.keywords.Split(func(k annotations.Keyword) bool { return k.Name == "required" && !k.Pos.IsValid() })
	}
	if at.paths.hiddenBy != nil {
		r.leaveOut(&outer.leftOut, f, m.goType, at)
		return false
	}
	if !r.property(f, m.goType, at) {
		return false
	}
	if !r.input {
		f.Required, f.OmitZero = !m.HasPresence, m.HasPresence // of the open API's fields, only bytes need OmitZero
	}
	return true
}

var plainJSONName = regexp.MustCompile(`^[^"\\\x00-\x1f]+$`)

func (r *resolver) checkJSONName(f *Field, earlier []*Field, at site) {
	at.pos, at.chain = f.Value.Pos, at.chain.To(f.Link)
	if i := slices.IndexFunc(earlier, func(other *Field) bool { return other.Name == f.Name }); i >= 0 {
		r.errorf(at, diag.Name, "%s also has the JSON name %q; give one of them another json_name, or leave both out with %s", earlier[i].Link, f.Name, r.chooser.String())
	} else if !plainJSONName.MatchString(f.Name) {
		r.errorf(at, diag.Name, "the JSON name %q needs escapes; give the field another json_name, or leave it out with %s", f.Name, r.chooser.String())
	}
}

// maxListedOneof is the most fields of a oneof that each field's description lists.
const maxListedOneof = 5

// describeOneofs tells the caller which fields exclude each other. No keyword can, in a way that every host accepts.
func describeOneofs(m *protobuf.Message, fields []*Field) {
	for _, oneof := range m.Oneofs {
		members := FieldsOf(oneof, fields)
		var names []string
		for _, f := range members {
			names = append(names, f.Name)
		}
		howMany, which := "at most", `the "`+oneof.Name+`" fields`
		if oneof.Required {
			howMany = "exactly"
		}
		switch last := len(names) - 1; {
		case last < 0:
		case last == 0:
			members[0].Required = members[0].Required || oneof.Required
		case last < maxListedOneof:
			which = strings.Join(names[:last], ", ") + " and " + names[last]
			fallthrough
		default:
			for _, f := range members {
				f.Value.addSentence("Send " + howMany + " one of " + which + ".")
			}
		}
	}
}

// FieldsOf returns those of a message's fields that belong to a oneof.
func FieldsOf(oneof *protobuf.Oneof, fields []*Field) []*Field {
	return slices.DeleteFunc(slices.Clone(fields), func(f *Field) bool { return f.Oneof != oneof })
}

// addSentence adds to the value's description.
func (v *Value) addSentence(sentence string) {
	rules, separator := &v.Inner().Rules, " "
	if strings.Contains(rules.Description, "\n") {
		separator = "\n" // or it would seem to belong to the last item of a list
	}
	rules.Description = strings.TrimSpace(rules.Description + separator + sentence)
}

// flagUnsupported adds the safeguard for protovalidate's rules that mcpgen does not enforce.
func (v *Value) flagUnsupported(rules []string, pos token.Position, owner string) {
	if rules != nil {
		v.deferFinding(pos, diag.ValidateTag, "no keyword can say the protovalidate rule %s of %s; make sure that the service enforces it, and put //mcp:allow %s on the tool or the package",
			strings.Join(rules, ", "), owner, diag.ValidateTag.Name)
	}
}

// holds reports whether wanted accepts v or a value inside it, not counting those inside a value that skip accepts.
// skip may be nil.
func (v *Value) holds(wanted, skip func(*Value) bool) bool {
	seen := map[*Value]bool{}
	var visit func(v *Value) bool
	visit = func(v *Value) bool {
		if v == nil || seen[v] || skip != nil && skip(v) {
			return false
		}
		seen[v] = true
		return wanted(v) || slices.ContainsFunc(v.Parts(), visit)
	}
	return visit(v)
}

// IsMessage reports whether v is the body of a protobuf message.
func (v *Value) IsMessage() bool {
	_, isObject := v.Shape.(Object)
	return isObject && IsMessageType(v.Go)
}

// UsesMessages reports whether the function takes or returns a protobuf message, which may be a well-known type.
func (f *Func) UsesMessages() bool {
	isMessage := func(v *Value) bool { return v.IsMessage() || v.Go != nil && isProtoKnown(v.Go) }
	return f.Input.holds(isMessage, nil) || f.Output.holds(isMessage, nil)
}

// returnsWholeMessage reports whether the result has a message that is under no view.
// The schema of such a result is seldom small enough to be worth publishing.
func (f *Func) returnsWholeMessage() bool {
	return !annotations.View.In(f.Directives) && f.Output.holds((*Value).IsMessage, func(v *Value) bool { return v.viewed })
}

// rejectEmbeddedMessage reports an error, and returns true, if JSON would promote the Go fields of a message into the struct t.
func (r *resolver) rejectEmbeddedMessage(t types.Type, at site) bool {
	var seen typeutil.Map
	for queue := []types.Type{t}; len(queue) > 0; queue = queue[1:] {
		for _, c := range r.declaredFields(candidate{owner: queue[0], narrowed: true}, at) {
			embedded, isPromoted := c.promotedStruct()
			if isPromoted && (r.message(embedded) != nil || isProtoKnown(embedded)) {
				at.pos = c.notes.Pos
				r.errorf(at, diag.Type, "the message %s cannot be embedded, since its Go fields are not its JSON; give the embedded field a name", r.typeName(embedded))
				return true
			} else if isPromoted && seen.Set(embedded, true) == nil {
				queue = append(queue, embedded)
			}
		}
	}
	return false
}

// holdsInputOnly reports whether t is or holds a message that has an INPUT_ONLY field.
func (r *resolver) holdsInputOnly(t types.Type) bool {
	hasOne := func(t types.Type) bool {
		m := r.message(t)
		return m != nil && slices.ContainsFunc(m.Fields, func(f *protobuf.Field) bool { return f.InputOnly })
	}
	return hasOne(t) || r.findInside(t, hasOne) != nil
}

// firstHiddenInMessage describes the first directive on a message that keeps fields out of results, or returns "".
func (b *builder) firstHiddenInMessage() string {
	for _, alias := range b.pkg.TypeNames {
		if t := types.Unalias(alias.Type()); alias.Name() == "_" && IsMessageType(t) {
			if hiding := hidingPaths(b.out.pathsOn(t), false); hiding != nil {
				return "the fields that " + hiding[0].directive.String() + " at " + annotations.Brief(hiding[0].directive.Pos) + " hides"
			}
		}
	}
	return ""
}
