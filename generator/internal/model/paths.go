package model

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// This file applies the paths of //mcp:view, //mcp:args and //mcp:param. A site
// carries them down through pointers, lists and maps until they reach an object.
// They know fields only by their JSON names, so any code that resolves an object
// can apply them: it calls divide with the names, enterField for each field, and
// checkPaths when it is done.

// fieldPath is one path from a directive.
type fieldPath struct {
	directive  annotations.Directive
	written    string               // empty if mcpgen added the path
	rest       string               // the part that is still to be followed; empty once it has arrived
	keywords   annotations.Keywords // from //mcp:param
	onFunc     bool                 // the directive stands on a function, not on a type
	mayBeAdded bool                 // if no field has this name, the path is for an argument that a directive adds
}

// paths holds the paths that lead to a value or into it.
type paths struct {
	only  []fieldPath // from //mcp:view or //mcp:args; nil if every field is wanted
	rules []fieldPath // from //mcp:param, those that take precedence first

	// These two are set only for a field. At most one of them is.
	namedBy, hiddenBy *fieldPath
}

// narrows reports whether some fields, or the whole value, are left out.
func (p paths) narrows() bool { return p.only != nil || p.hiddenBy != nil }

func (p paths) all() []fieldPath { return slices.Concat(p.only, p.rules) }

// key is the same for two sets of paths if they do the same to a type.
func (p paths) key() string {
	var b strings.Builder
	for _, path := range p.all() {
		fmt.Fprintln(&b, path.directive.Pos, path.rest)
	}
	return b.String()
}

// over adds the paths of a type to those that come from further out. The outer
// choice of fields replaces the type's own, but the keywords of both apply.
func (p paths) over(own paths) paths {
	if !p.narrows() {
		p.only, p.hiddenBy = own.only, own.hiddenBy
	}
	p.rules = slices.Concat(p.rules, own.rules)
	return p
}

// keeping returns p with one more field chosen, if it chooses fields at all.
func (p paths) keeping(name string) paths {
	if p.only != nil {
		p.only = append(slices.Clip(p.only), fieldPath{directive: p.only[0].directive, rest: name})
	}
	return p
}

// hidingPaths returns the paths that keep fields from callers.
func hidingPaths(p paths, input bool) []fieldPath {
	hiding := slices.Clone(p.only)
	for _, rule := range p.rules {
		if k := rule.keywords; k.Is("-") || k.Is("writeOnly") || input && k.Is("readOnly") {
			hiding = append(hiding, rule)
		}
	}
	return hiding
}

// chosenIn returns the paths of the directive that chooses fields for r.
func (r *resolver) chosenIn(ds annotations.Directives) (only []fieldPath) {
	for _, d := range r.chooser.All(ds) {
		for _, path := range d.Value {
			only = append(only, fieldPath{directive: d.Directive, written: path, rest: path})
		}
	}
	return only
}

// paramPaths returns one path for each field that the directives name.
func (b *builder) paramPaths(directives []annotations.Parsed[annotations.ParamKeywords], onFunc bool) (rules []fieldPath) {
	for _, d := range directives {
		if i := slices.IndexFunc(rules, func(p fieldPath) bool { return p.written == d.Value.Param }); i >= 0 {
			rules[i].keywords = rules[i].keywords.Join(d.Value.Keywords, b.diags)
		} else if d.Value.Param != "" {
			rules = append(rules, fieldPath{directive: d.Directive, written: d.Value.Param, rest: d.Value.Param, keywords: d.Value.Keywords, onFunc: onFunc})
		}
	}
	return rules
}

// pathsOn returns the paths of the directives on a type.
func (r *resolver) pathsOn(t types.Type) (all paths) {
	for _, notes := range r.notesOn(t) {
		all = all.over(paths{only: r.chosenIn(notes.Directives), rules: r.paramPaths(annotations.Param.All(notes.Directives), false)})
	}
	r.reached.Set(t, all)
	// The type checker takes Page[Alias] and Page[T] for one type, so the view would be lost there.
	for alias, ok := t.(*types.Alias); ok; alias, ok = alias.Rhs().(*types.Alias) {
		for _, d := range r.reader.Of(alias.Origin().Obj()).Directives {
			if d.HasPaths {
				r.diags.Addf(d.Pos, diag.FieldPath, "%s cannot stand on a named alias, which Go does not always tell from its type; "+
					"put it on the declaration type _ = %s, or make %s a type of its own by removing the =", d, r.typeName(alias.Rhs()), alias.Obj().Name())
			}
		}
	}
	return all
}

// enterField returns the site of a field, given its share of the paths from [divide].
func (r *resolver) enterField(at site, share paths) site {
	at.paths = paths{hiddenBy: share.hiddenBy}
	var whole *fieldPath
	for i, path := range share.only {
		at.paths.namedBy = &share.only[i]
		if path.rest == "" {
			whole = &share.only[i]
		} else {
			at.paths.only = append(at.paths.only, path)
		}
	}
	if whole != nil && at.paths.only != nil {
		part := at.paths.only[0]
		r.pathErrorf(part, at, "it also names the whole of %s; keep one of the two", whole.written)
	}
	var keywords annotations.Keywords
	for _, path := range share.rules {
		if path.rest != "" {
			at.paths.rules = append(at.paths.rules, path)
			continue
		}
		keywords = keywords.Over(path.keywords)
		if share.hiddenBy != nil && path.onFunc && !path.keywords.Has("default") {
			r.pathErrorf(path, at, "%s leaves that field out, so only default= would have an effect; add the field there, or remove this", share.hiddenBy.directive)
		}
	}
	at.keywords = keywords.Over(at.keywords)
	return at
}

// divide gives each field of an object its share of the paths, by its JSON name.
func divide(p paths, names []string) map[string]paths {
	if len(p.all()) == 0 && p.hiddenBy == nil {
		return nil
	}
	shares := map[string]paths{}
	for _, name := range names {
		share := paths{hiddenBy: p.hiddenBy}
		if p.only != nil {
			share.hiddenBy = &p.only[0]
		}
		shares[name] = share
	}
	for _, path := range p.only {
		if name, ok := path.follow(shares); ok {
			shares[name] = paths{only: append(shares[name].only, path)}
		}
	}
	for _, path := range p.rules {
		if name, ok := path.follow(shares); ok {
			share := shares[name]
			share.rules = append(share.rules, path)
			shares[name] = share
		}
	}
	return shares
}

// follow moves p past the field that it begins with. It takes the longest name
// that fits, since a JSON name may itself hold a dot.
func (p *fieldPath) follow(fields map[string]paths) (name string, ok bool) {
	for end := len(p.rest); end > 0; end = strings.LastIndexByte(p.rest[:end], '.') {
		name = p.rest[:end]
		if _, ok := fields[name]; ok && p.rest[end:] != "." {
			p.rest = strings.TrimPrefix(p.rest[end:], ".")
			return name, true
		}
	}
	return "", false
}

// checkPaths reports each path that begins with none of an object's names. The
// message calls the object owner.
func (b *builder) checkPaths(at site, owner string, names []string) {
	fields := divide(at.paths, names)
	for _, path := range at.paths.all() {
		if _, ok := path.follow(fields); ok || path.mayBeAdded {
			continue
		}
		name := path.rest
		if first, _, _ := strings.Cut(name, "."); !slices.Contains(names, first) {
			name = first
		}
		b.pathErrorf(path, at, "%s has no field %q%s", owner, name, annotations.ChooseFrom(name, names))
	}
}

// rejectPaths reports the paths that lead into a value whose fields mcpgen does not write or read itself.
func (r *resolver) rejectPaths(t types.Type, at site) {
	for _, path := range at.paths.all() {
		switch codec := r.marshaler(t); {
		case codec != "" && !isWellKnown(t):
			r.pathErrorf(path, at, "%s has its own %s, which decides its fields; copy the ones that you want to a struct of your own, and use that", r.typeName(t), r.methodName(codec))
		case types.IsInterface(t):
			r.pathErrorf(path, at, "the fields of %s are known only at run time; use a struct in its place", r.typeName(t))
		case path.rest == path.written:
			r.pathErrorf(path, at, "%s has no fields in JSON; remove the directive", r.typeName(t))
		default:
			r.pathErrorf(path, at, "%s has no fields in JSON; end the path at %s", r.typeName(t), strings.TrimSuffix(path.written, "."+path.rest))
		}
	}
}

// rejectNamed reports a path to a field that a keyword leaves out.
func (r *resolver) rejectNamed(f *Field, keyword string, at site) {
	if path := at.paths.namedBy; path != nil && path.written != "" && r != r.shown {
		r.pathErrorf(*path, at, "%s has the keyword %s, so it is always left out; remove the path", f.Link, keyword)
	}
}

func (b *builder) pathErrorf(path fieldPath, at site, format string, args ...any) {
	at.pos = path.directive.Pos
	b.errorf(at, diag.FieldPath, "%s names %s, but %s", path.directive, path.written, fmt.Sprintf(format, args...))
}
