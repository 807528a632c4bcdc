package contract

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Include adds the entries of the package with this import path and contract, as a server that includes it serves them.
func (c *Contract) Include(importPath string, other *Contract, as bind.Inclusion) {
	c.Server.Includes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Server.Includes, other.Server.Includes, []string{importPath}))))
	extra := func(e Extra) Extra {
		policy := as.Policy(bind.Policy{Scopes: e.Scopes, Groups: e.Groups})
		e.Aliases, e.Scopes, e.Groups = as.Names(e.Aliases), policy.Scopes, policy.Groups
		return e
	}
	for _, t := range other.Tools {
		t.Name, t.Extra = as.Prefix+t.Name, extra(t.Extra)
		c.Tools = append(c.Tools, t)
	}
	for _, p := range other.Prompts {
		p.Name, p.Extra = as.Prefix+p.Name, extra(p.Extra)
		c.Prompts = append(c.Prompts, p)
	}
	for _, r := range other.Resources {
		r.Extra = extra(r.Extra)
		c.Resources = append(c.Resources, r)
	}
	for _, t := range other.ResourceTemplates {
		t.Extra = extra(t.Extra)
		c.ResourceTemplates = append(c.ResourceTemplates, t)
	}
	c.IncludeSettings(other.Settings)
	// The order must not show which package an entry is in, and resources may share a name.
	slices.SortFunc(c.Tools, func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(c.Prompts, func(a, b Prompt) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(c.Resources, func(a, b Resource) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.URI, b.URI)) })
	slices.SortFunc(c.ResourceTemplates, func(a, b ResourceTemplate) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.URITemplate, b.URITemplate))
	})
}
