package model

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// resolver turns Go types into values, either for inputs or for outputs.
type resolver struct {
	*builder
	input bool
	// chooser is the directive that chooses fields: //mcp:args or //mcp:view.
	chooser annotations.Definition[[]string]
	// defs maps a types.Type to a map[string]*Def, which has a Def for each key of the paths into it.
	defs typeutil.Map
	// reached maps each type that has been reached to the paths on it.
	reached typeutil.Map
	// withConstants holds, for each package that has been scanned, the qualified names of the types of its constants.
	withConstants map[*types.Package]map[string]bool
}

// site describes one place where a type is used, such as a field or a parameter.
type site struct {
	pos      token.Position
	chain    *diag.Chain
	doc      string
	keywords annotations.Keywords
	validate []validateRules
	allowed  []string
	quoted   bool // JSON holds the value in a string: the json tag says so, or it is a map's integer key
	depth    int  // how many types have been entered since the last struct
	// directives holds those of the type and then those of its aliases.
	directives annotations.Directives
	paths      paths
	enclosing  enclosing
	optional   bool       // an //mcp:optional applies to the types that are reached from here
	proto      *protoSite // nil outside a protobuf message
	// workaround tells the user how to do without the type here, if there is a way.
	workaround string
}

// The workarounds for a parameter and for a field.
const (
	holdInReceiver = "hold it in the receiver if it is no argument"
	leaveFieldOut  = `leave the field out with json:"-"`
)

// remedies joins some remedies and the site's workaround as "a, b, or c".
func (at site) remedies(remedies ...string) string {
	if at.workaround != "" {
		remedies = append(remedies, at.workaround)
	}
	if last := len(remedies) - 1; last > 0 {
		remedies[last] = "or " + remedies[last]
	}
	return strings.Join(remedies, ", ")
}

// inside returns the site of an element or a field, which inherits no rules and no paths.
func (at site) inside() site {
	return site{pos: at.pos, chain: at.chain, depth: at.depth, workaround: at.workaround, enclosing: at.enclosing, optional: at.optional}
}

func (b *builder) errorf(at site, rule *diag.Rule, format string, args ...any) {
	b.diags.Add(diag.Finding{Pos: at.pos, Rule: rule, Message: fmt.Sprintf(format, args...)}, at.chain)
}

// atKeyword returns the site with the position of a keyword, unless mcpgen inferred that keyword.
func (at site) atKeyword(k annotations.Keyword) site {
	if k.Pos.IsValid() {
		at.pos = k.Pos
	}
	return at
}

// deferFinding adds to v.Findings.
func (v *Value) deferFinding(pos token.Position, rule *diag.Rule, format string, args ...any) {
	v.Findings = append(v.Findings, diag.Finding{Pos: pos, Rule: rule, Message: fmt.Sprintf(format, args...)})
}

// maxDepth stops the recursion on a type that contains itself only through wrappers.
const maxDepth = 100

// rejectWriteOnly reports an error, and returns true, if a result has a write-only type
// in a place that cannot be left out, such as a map's key.
func (r *resolver) rejectWriteOnly(t types.Type, at site) bool {
	leaks := !r.input && at.keywords.Is("writeOnly")
	if leaks {
		r.errorf(at, diag.Type, "%s is write-only, but would be part of a result; use another type here, or mark the whole field writeOnly", r.typeName(t))
	}
	return leaks
}

// value resolves a use of t. If that fails, the value's Shape is nil.
func (r *resolver) value(t types.Type, at site) *Value {
	at = r.withAnnotations(t, at)
	at.paths = at.paths.over(at.enclosing.pathsOn(t))
	v := &Value{Go: t, Pos: at.pos, Allowed: at.allowed, paths: at.paths}
	at.paths = at.paths.over(r.pathsOn(t))
	at.depth++
	if at.depth > maxDepth {
		r.errorf(at, diag.Type, "%s contains itself with no ordinary struct between, or is nested over %d deep; put it in a struct with named fields", r.typeName(t), maxDepth)
		return v
	}
	if r.rejectWriteOnly(t, at) {
		return v
	}
	if !r.resolveSpecial(v, at) {
		r.resolveUnderlying(v, at)
	}
	if _, whole := v.Inner().Shape.(Scalar); whole {
		r.rejectPaths(v.Inner().Go, at)
	}
	if _, shared := v.Shape.(*Def); r.input && !shared {
		r.findValidators(v, at)
	}
	return v
}

// withAnnotations adds to a site the annotations of t, and of the aliases through which it is named.
func (b *builder) withAnnotations(t types.Type, at site) site {
	for _, notes := range b.notesOn(t) {
		b.used[notes] = true
		at.keywords = at.keywords.Over(notes.Keywords)
		at.allowed = slices.Concat(at.allowed, notes.Directives.Allowed())
		at.doc = cmp.Or(at.doc, notes.Doc)
		at.directives = slices.Concat(notes.Directives, at.directives)
		at.optional = at.optional || annotations.Optional.In(notes.Directives)
	}
	return at
}

// notesOn returns the notes that apply to t, beginning with those of its outermost alias.
func (b *builder) notesOn(t types.Type) (all []*annotations.Notes) {
	for alias, ok := t.(*types.Alias); ok; alias, ok = t.(*types.Alias) {
		all = append(all, b.reader.Of(alias.Origin().Obj()))
		t = alias.Rhs()
	}
	if named, ok := t.(*types.Named); ok {
		if notes, ok := b.blankAliases.At(named).(*annotations.Notes); ok {
			all = append(all, notes)
		}
		if !isWellKnown(named) {
			all = append(all, b.reader.Of(named.Origin().Obj()))
		}
	}
	return all
}

// resolveUnderlying resolves a value by its underlying type.
func (r *resolver) resolveUnderlying(v *Value, at site) {
	switch u := v.Go.Underlying().(type) {
	case *types.Basic:
		r.basic(v, u, at)
	case *types.Pointer:
		if containsItself(v.Go) {
			r.reportUnsupported(v, at)
			return
		}
		at.validate = throughPointer(at.validate)
		// encoding/json's string option applies through one unnamed pointer, but no further.
		_, twice := u.Elem().Underlying().(*types.Pointer)
		at.quoted = at.quoted && !twice && types.Identical(v.Go, u)
		v.Shape = Pointer{r.value(u.Elem(), at)}
	case *types.Interface:
		switch {
		case annotations.Union.In(at.directives):
			r.resolveDef(v, at)
		case u.Empty():
			r.scalar(v, at, Scalar{Codec: "Any", Kind: annotations.Any})
		case qualifiedName(v.Go) == SDKPath+".Content":
			r.errorf(at, diag.Type, "mcp.Content can only be a whole result; %s", at.remedies("return it, or a slice of it, by itself"))
		case !r.input && at.keywords.Has("type"):
			r.scalar(v, at, Scalar{Codec: "Any", Kind: annotations.Any})
		case r.isStandard(v.Go):
			r.reportUnsupported(v, at)
		default:
			remedies := []string{"put //mcp:union FIELD on it", "use a concrete type"}
			if !r.input {
				remedies = append(remedies, "send whatever it holds with type=any in a jsonschema tag or in //mcp:schema on the type")
			}
			r.errorf(at, diag.Type, "interface %s has no JSON form; %s", r.typeName(v.Go), at.remedies(remedies...))
		}
	case *types.Struct:
		r.resolveDef(v, at)
	case *types.Slice, *types.Array, *types.Map:
		if containsItself(v.Go) {
			r.rejectPaths(v.Go, at)
			at.paths = paths{}
			r.resolveDef(v, at)
		} else {
			r.collection(v, at)
		}
	default:
		r.reportUnsupported(v, at)
	}
}

func (r *resolver) reportUnsupported(v *Value, at site) {
	remedies := []string{"use another type"}
	if !r.input && yielded(v.Go) != nil {
		remedies = []string{"make it the first result of a tool that has //mcp:page", "use a slice"}
	}
	r.errorf(at, diag.Type, "%s has no JSON form; %s", r.typeName(v.Go), at.remedies(remedies...))
}

func (r *resolver) basic(v *Value, b *types.Basic, at site) {
	s := Scalar{Quoted: at.quoted}
	switch info := b.Info(); {
	case b.Kind() == types.Invalid:
		r.reportInvalid(at)
		return
	case info&types.IsString != 0:
		s.Codec, s.Kind = "String", annotations.String
	case info&types.IsBoolean != 0:
		s.Codec, s.Kind = "Bool", annotations.Boolean
	case info&types.IsInteger != 0:
		s.Codec, s.Kind = "Int", annotations.Integer
	case info&types.IsFloat != 0:
		s.Codec, s.Kind = "Float", annotations.Number
	default:
		r.reportUnsupported(v, at)
		return
	}
	r.scalar(v, at, s)
}

// reportInvalid reports a type that the type checker could not resolve.
func (b *builder) reportInvalid(at site) {
	b.errorf(at, diag.Source, "this type does not compile: %s; fix that first", cmp.Or(b.pkg.TypeError(at.pos), "see go build"))
}

// containsItself reports whether t contains itself with no struct in between, as in type Tree map[string]Tree.
func containsItself(t types.Type) bool {
	if _, named := types.Unalias(t).(*types.Named); !named {
		return false
	}
	var seen typeutil.Map
	for elem := t; ; {
		if seen.Set(elem, true) != nil {
			return false
		}
		elem = elemOf(elem)
		if elem == nil || types.Identical(elem, t) {
			return elem != nil
		}
	}
}

// elemOf returns the element type of a pointer, collection or generic wrapper, or nil.
func elemOf(t types.Type) types.Type {
	if container, ok := t.Underlying().(interface{ Elem() types.Type }); ok {
		return container.Elem()
	}
	if slices.Contains([]string{RuntimePath + ".Nullable", "database/sql.Null", datatypes + "Null", datatypes + "JSONType"}, qualifiedName(t)) {
		return types.Unalias(t).(*types.Named).TypeArgs().At(0)
	}
	if st, ok := t.Underlying().(*types.Struct); ok && wrapperByFields(st) != "" {
		return st.Field(0).Type()
	}
	return nil
}

func (r *resolver) collection(v *Value, at site) {
	items := at.inside()
	items.paths = at.paths
	at.validate, items.validate = dive(at.validate)
	switch u := v.Go.Underlying().(type) {
	case *types.Map:
		key := at.inside()
		key.validate, items.validate = splitKeys(items.validate)
		v.Shape = Map{r.key(u.Key(), key), r.value(u.Elem(), items)}
		r.rules(v, at, "")
	case *types.Slice:
		if r.isByte(u.Elem()) {
			r.scalar(v, at, Scalar{Codec: "Bytes", Kind: annotations.String})
			v.Rules.Base64 = true
			return
		}
		items.keywords, at.keywords = at.keywords.Split(suitsOnlyItems)
		v.Shape = List{Elem: r.value(u.Elem(), items)}
		r.rules(v, at, "")
	case *types.Array:
		items.keywords, at.keywords = at.keywords.Split(suitsOnlyItems)
		v.Shape = List{Elem: r.value(u.Elem(), items), IsArray: true}
		n := strconv.FormatInt(u.Len(), 10)
		r.rules(v, at, "minItems="+n+",maxItems="+n)
	}
}

// suitsOnlyItems reports whether a keyword on a list is meant for its items.
func suitsOnlyItems(k annotations.Keyword) bool {
	switch k.Name {
	case "type":
		return k.Text != "array"
	case "example":
		return !isJSONArray(k.Text)
	}
	return k.Suits&annotations.Array == 0
}

func (r *resolver) isByte(t types.Type) bool {
	b, ok := t.Underlying().(*types.Basic)
	return ok && b.Kind() == types.Uint8 && r.marshaler(t) == "" && !annotations.Enum.In(r.withAnnotations(t, site{}).directives)
}

// key resolves a map's key as encoding/json does, which ignores MarshalJSON there.
func (r *resolver) key(t types.Type, at site) *Value {
	v := &Value{Go: t, Pos: at.pos}
	at = r.withAnnotations(t, at)
	if r.rejectWriteOnly(t, at) {
		return v
	}
	at.paths = r.pathsOn(t)
	r.rejectPaths(t, at)
	at.keywords, _ = at.keywords.Split(func(k annotations.Keyword) bool { return k.Suits != annotations.All })
	b, _ := t.Underlying().(*types.Basic)
	isString := b != nil && b.Info()&types.IsString != 0
	switch {
	case r.hasTextMarshaler(t) && (r.input || !isString):
		if known := knownScalars[qualifiedName(t)]; known.Kind == annotations.String {
			at.keywords = at.keywords.Over(r.inferred(known.keywords))
		}
		r.scalar(v, at, Scalar{Codec: "Text", Kind: annotations.String})
	case isString, b != nil && b.Info()&types.IsInteger != 0:
		at.quoted = !isString
		r.basic(v, b, at)
	default:
		r.errorf(at, diag.Type, "%s cannot be the key of a JSON object; use a string, an integer or a text marshaler", r.typeName(t))
	}
	if r.input {
		r.findValidators(v, at)
	}
	return v
}

// resolveDef resolves a value as a [Def], whose body is resolved only at the type's first use with these paths.
func (r *resolver) resolveDef(v *Value, at site) {
	defs, ok := r.defs.At(v.Go).(map[string]*Def)
	if !ok {
		defs = map[string]*Def{}
		r.defs.Set(v.Go, defs)
	}
	at.enclosing = r.enclosingInside(v.Go, at)
	key := fmt.Sprint(at.paths.key(), at.enclosing.key(), r.input && at.optional)
	def := defs[key]
	if def == nil {
		def = r.newDef(v.Go, baseName(v.Go), at)
		defs[key] = def
		inside := site{pos: at.pos, chain: at.chain, workaround: at.workaround, paths: at.paths, enclosing: at.enclosing, optional: at.optional}
		switch u := v.Go.Underlying().(type) {
		case *types.Struct:
			r.checkPaths(inside, r.typeName(v.Go), r.object(def.Body, inside))
		case *types.Interface:
			directive, _ := annotations.Union.Get(at.directives)
			r.checkPaths(inside, r.typeName(v.Go), r.union(def.Body, u, directive, inside))
		default:
			r.collection(def.Body, inside)
		}
		if r.input {
			r.findValidators(def.Body, inside)
		}
	}
	v.Shape = def
	r.rules(v, at, "")
}

func (r *resolver) newDef(t types.Type, name string, at site) *Def {
	def := &Def{Name: name, Body: &Value{Go: t, Pos: at.pos}}
	r.allDefs = append(r.allDefs, def)
	return def
}
