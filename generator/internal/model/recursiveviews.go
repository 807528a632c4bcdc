package model

import (
	"fmt"
	"go/types"
	"slices"
)

// This file repeats a choice of fields where a type occurs inside itself. Without that,
// the view "text replies" would hide a comment's author, and then send those of its replies.

// enclosing holds the structs and unions around a site whose fields were chosen by paths from further out.
type enclosing []enclosingType

type enclosingType struct {
	Go   types.Type
	only []fieldPath
}

func (e enclosing) index(t types.Type) int {
	return slices.IndexFunc(e, func(outer enclosingType) bool { return types.Identical(outer.Go, t) })
}

// pathsOn returns the paths that chose the fields of the nearest enclosing t, if there is one.
func (e enclosing) pathsOn(t types.Type) paths {
	if i := e.index(t); i >= 0 {
		return paths{only: e[i].only}
	}
	return paths{}
}

func (e enclosing) key() (key string) {
	for _, outer := range e {
		key += fmt.Sprintln("within", outer.Go, paths{only: outer.only}.key())
	}
	return key
}

// pathsAt returns the paths that apply to t at a site, if no path leads into it.
func (r *resolver) pathsAt(t types.Type, at site) paths {
	return at.enclosing.pathsOn(t).over(r.pathsOn(t))
}

// enclosingInside returns what encloses the fields of t. It keeps only the types that
// can occur there, so that a type which is not recursive still has one Def for all its uses.
func (r *resolver) enclosingInside(t types.Type, at site) enclosing {
	e := slices.Clone(at.enclosing)
	if i := e.index(t); i >= 0 {
		e[i].only = at.paths.only
	} else if at.paths.only != nil && r.pathsOn(t).only == nil { // a type's own paths apply at every depth anyway
		e = append(e, enclosingType{t, at.paths.only})
	}
	return slices.DeleteFunc(e, func(outer enclosingType) bool {
		isOuter := func(inner types.Type) bool { return types.Identical(inner, outer.Go) }
		return r.findInside(t, isOuter) == nil
	})
}
