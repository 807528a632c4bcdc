package model

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// candidate is a struct field that JSON has under a name, unless another field with that name hides it.
type candidate struct {
	name  string
	owner types.Type
	path  []*types.Var
	index []int
	tag   annotations.Tag
	notes *annotations.Notes

	// narrowed is set if paths choose among the struct's fields. The mistakes
	// in rawTag have then not been reported, since the field may be left out.
	narrowed bool
	rawTag   string
}

func namesOf(candidates []candidate) (names []string) {
	for _, c := range candidates {
		names = append(names, c.name)
	}
	return names
}

func (c candidate) field() *types.Var { return c.path[len(c.path)-1] }

// visibleFields returns the fields that encoding/json would see, in its order.
func (r *resolver) visibleFields(v *Value, at site) []candidate {
	byName := map[string][]candidate{}
	var visited typeutil.Map
	for level := []candidate{{owner: v.Go, narrowed: at.paths.narrows()}}; len(level) > 0; {
		level = slices.DeleteFunc(level, func(c candidate) bool { return visited.At(c.owner) != nil })
		var next []candidate
		var expanded typeutil.Map
		for _, outer := range level {
			// A struct embedded twice at one depth conflicts with itself. What it embeds is visited only once.
			again := expanded.Set(outer.owner, true) != nil
			visited.Set(outer.owner, true)
			for _, c := range r.declaredFields(outer, at) {
				if embedded, ok := c.promotedStruct(); !ok {
					byName[c.name] = append(byName[c.name], c)
				} else if !again {
					c.owner, c.narrowed = embedded, c.narrowed || r.pathsAt(embedded, at).narrows()
					next = append(next, c)
				}
			}
		}
		level = next
	}

	var visible []candidate
	for _, sameName := range byName {
		slices.SortStableFunc(sameName, comparePrecedence)
		if len(sameName) == 1 || comparePrecedence(sameName[0], sameName[1]) != 0 {
			visible = append(visible, sameName[0])
		} else if !sameName[0].narrowed || !sameName[1].narrowed {
			v.deferFinding(sameName[1].notes.Pos, diag.AmbiguousField, "%q is also the name of the field at %s, so encoding/json and mcpgen drop both; rename one in its json tag",
				sameName[1].name, annotations.Brief(sameName[0].notes.Pos))
		}
	}
	slices.SortFunc(visible, func(a, b candidate) int { return slices.Compare(a.index, b.index) })
	return visible
}

// sharesOf returns each field's share of the paths into a struct. A promoted field
// also gets its share of the paths on each embedded type, so that embedding a type
// reveals no more of it than a named field would.
func (r *resolver) sharesOf(candidates []candidate, at site) []paths {
	own := divide(at.paths, namesOf(candidates))
	promoted := map[*types.Var]map[string]paths{}
	shares := make([]paths, len(candidates))
	for i, c := range candidates {
		shares[i] = own[c.name]
		for _, embedded := range c.path[:len(c.path)-1] {
			if _, known := promoted[embedded]; !known {
				promoted[embedded] = r.divideEmbedded(embedded.Type(), at.inside())
			}
			shares[i] = shares[i].over(promoted[embedded][c.name])
		}
		r.noteWriteOnlyArgument(c, shares[i])
	}
	return shares
}

func (r *resolver) divideEmbedded(t types.Type, at site) map[string]paths {
	t, _ = pointee(t)
	if at.paths = r.pathsAt(t, at); len(at.paths.all()) == 0 {
		return nil
	}
	names := namesOf(r.visibleFields(&Value{Go: t}, at))
	r.checkPaths(at, r.typeName(t), names)
	return divide(at.paths, names)
}

// comparePrecedence orders fields as encoding/json does: the least deeply embedded first,
// and at equal depth those that have a name in their tag.
func comparePrecedence(a, b candidate) int {
	untagged := func(c candidate) int {
		if c.tag.Name == "" {
			return 1
		}
		return 0
	}
	return cmp.Or(cmp.Compare(len(a.path), len(b.path)), cmp.Compare(untagged(a), untagged(b)))
}

// promotedStruct returns the type of an embedded struct whose fields JSON promotes.
// It reports false for any other field.
func (c candidate) promotedStruct() (types.Type, bool) {
	t, _ := pointee(c.field().Type())
	_, isStruct := t.Underlying().(*types.Struct)
	return t, c.field().Embedded() && isStruct && c.tag.Name == ""
}

// declaredFields returns the fields that one struct declares. If the struct is
// embedded, they inherit its flags -, readOnly and writeOnly.
func (r *resolver) declaredFields(outer candidate, at site) (fields []candidate) {
	inherited, others := outer.tag.Keywords.Take("-", "readOnly", "writeOnly")
	for _, k := range others {
		r.errorf(at.atKeyword(k), diag.Keyword, "%s has no effect on an embedded struct; put it on the struct's fields, or name the struct in a json tag", k.Name)
	}
	if outer.path != nil {
		ofType, _ := r.withAnnotations(outer.owner, site{}).keywords.Take("readOnly", "writeOnly")
		inherited = inherited.Over(ofType)
	}
	st := outer.owner.Underlying().(*types.Struct)
	mistakes := r.diags
	if outer.narrowed {
		mistakes = new(diag.List)
	}
	for i := range st.NumFields() {
		f := st.Field(i)
		c := candidate{owner: outer.owner, path: append(slices.Clip(outer.path), f), index: append(slices.Clip(outer.index), i)}
		c.notes, c.narrowed, c.rawTag = r.reader.Of(f.Origin()), outer.narrowed, st.Tag(i)
		c.tag = annotations.ParseTag(c.rawTag, c.notes.TagPos, mistakes)
		c.name = cmp.Or(c.tag.Name, f.Name())
		t, _ := pointee(f.Type())
		_, isStruct := t.Underlying().(*types.Struct)
		switch {
		case c.tag.Skip:
		case f.Exported() || f.Embedded() && (isStruct || t == types.Typ[types.Invalid]):
			c.tag.Keywords = c.tag.Keywords.Over(inherited)
			fields = append(fields, c)
		case !c.narrowed && r.accessible(f) && (c.tag.Name != "" || len(c.tag.Keywords) > 0):
			at.pos = c.notes.Pos
			r.errorf(at, diag.Tag, "field %s has a tag but is not exported, so JSON never sees it; rename it %s", f.Name(), exported(f.Name()))
		}
	}
	return fields
}

// pathTo returns the path by which generated code gets from t to target, a field or
// method behind some embedded fields. The path skips an embedded field that the code
// cannot name, and relies on Go's promotion instead. ok is false if that does not work.
func (b *builder) pathTo(t types.Type, embedded []*types.Var, target types.Object) (path Path, ok bool) {
	selects := func(obj types.Object) bool {
		found, _, _ := types.LookupFieldOrMethod(t, true, b.pkg.Types, obj.Name())
		return b.accessible(obj) && found != nil && found.Pos() == obj.Pos()
	}
	for _, f := range embedded {
		inner, isPointer := pointee(f.Type())
		if selects(f) {
			path, t = append(path, Hop{Name: f.Name(), Pointer: isPointer}), inner
		} else if isPointer {
			return nil, false // generated code could neither test it for nil nor allocate it
		}
	}
	return path, selects(target)
}

// findValidators sets v.Validators to the type's own Validate method or, if it has
// none, to those of the types that it embeds.
func (r *resolver) findValidators(v *Value, at site) {
	var visit func(t types.Type, embedded []*types.Var)
	visit = func(t types.Type, embedded []*types.Var) {
		if fn, via := method(t, "Validate"); fn != nil && len(via) == 0 {
			r.addValidator(v, fn, embedded, at)
			return
		}
		st, ok := t.Underlying().(*types.Struct)
		for i := 0; ok && i < st.NumFields(); i++ {
			f := st.Field(i)
			tag := annotations.ParseTag(st.Tag(i), at.pos, new(diag.List))
			inner, promoted := candidate{path: []*types.Var{f}, tag: tag}.promotedStruct()
			hidden := tag.Skip || tag.Keywords.Is("-") || r.hasFlag("readOnly", inner, tag.Keywords)
			if promoted && !hidden && !slices.Contains(embedded, f) {
				visit(inner, append(slices.Clip(embedded), f))
			}
		}
	}
	if _, wrapped := v.Shape.(Wrapper); !wrapped || HasMethod(v.Go, "Validate", "() error") {
		visit(v.Go, nil)
	}
}

func (r *resolver) addValidator(v *Value, fn *types.Func, embedded []*types.Var, at site) {
	if signatureOf(fn) != "() error" {
		v.deferFinding(r.reader.Of(fn).Pos, diag.ValidateMethod, "mcpgen does not call this Validate, since it is not func() error; give it that signature, or call it in the function")
		return
	}
	path, ok := r.pathTo(v.Go, embedded, fn)
	if !ok {
		r.errorf(at, diag.Type, "%s embeds an unexported type whose Validate cannot be reached from here; copy the fields into a type of your own", r.typeName(v.Go))
	}
	v.Validators = append(v.Validators, path)
}
