package schema

import (
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// checkAliases reports each alias that clashes with another key of the object, or with a header.
func (b *builder) checkAliases(object model.Object, at origin) {
	var owners map[string]*model.Field
	for _, f := range object.Fields {
		for _, alias := range f.Aliases {
			if owners == nil {
				owners = map[string]*model.Field{}
				for _, f := range object.Fields {
					owners[f.Name] = f
				}
			}
			finding := diag.Finding{Pos: alias.Pos, Rule: diag.Name}
			if owner := owners[alias.Text]; owner != nil {
				finding.Message = fmt.Sprintf("%q is already a name of %s; remove %s", alias.Text, owner.Link, alias)
			} else if f.Value.Inner().Rules.Keywords.Has("header") {
				finding.Message = fmt.Sprintf("a call that used %s would bypass header=; remove one of the two", alias)
			} else {
				owners[alias.Text] = f
				continue
			}
			at.report(b.diags, finding)
		}
	}
}

// fieldAliases returns the aliases of each property, by its JSON Pointer.
func fieldAliases(origins []origin) (aliases map[string][]string) {
	for _, at := range origins {
		if at.field == nil || at.field.Aliases == nil {
			continue
		}
		if aliases == nil {
			aliases = map[string][]string{}
		}
		var names []string
		for _, alias := range at.field.Aliases {
			names = append(names, alias.Text)
		}
		slices.Sort(names)
		aliases[at.fieldPointer] = names
	}
	return aliases
}
