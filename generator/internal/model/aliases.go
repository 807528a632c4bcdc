package model

import (
	"go/token"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// Alias is a former name of a tool or prompt.
type Alias struct {
	Name string
	Pos  token.Position
}

// AliasNames returns the entry's former names, sorted.
func (e *Entry) AliasNames() (names []string) {
	for _, alias := range e.Aliases {
		names = append(names, alias.Name)
	}
	slices.Sort(names)
	return names
}

func aliases(ds annotations.Directives) (list []Alias) {
	for _, d := range annotations.Alias.All(ds) {
		for _, name := range d.Value {
			list = append(list, Alias{name, d.Pos})
		}
	}
	return list
}

// checkAliases reports each alias that is already a name. The keys of taken
// are the kind and name of every entry.
func (b *builder) checkAliases(taken map[[2]string]token.Position) {
	check := func(kind string, e *Entry) {
		for _, alias := range e.Aliases {
			key := [2]string{kind, alias.Name}
			switch first, clash := taken[key]; {
			case alias.Name == e.Name:
				b.diags.Addf(alias.Pos, diag.Name, "%q is this %s's present name; an alias is a former one", alias.Name, kind)
			case clash:
				b.diags.Addf(alias.Pos, diag.Name, "%s %q is also declared at %s; remove the alias", kind, alias.Name, annotations.Brief(first))
			default:
				taken[key] = alias.Pos
			}
		}
	}
	for _, tool := range b.service.Tools {
		check("tool", &tool.Entry)
	}
	for _, prompt := range b.service.Prompts {
		check("prompt", &prompt.Entry)
	}
}
