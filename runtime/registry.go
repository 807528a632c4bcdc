package runtime

import (
	"cmp"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/internal/uritemplate"
)

// registry is what a server has at one moment. It is never changed.
type registry struct {
	services  []*Service
	entries   map[entryKey]*entry // by former names too
	fixed     map[string]*entry   // the resources that are not templates, by their normalized URI
	scopes    []string            // all that are needed, sorted
	groups    []string            // all that any service has had, sorted
	lists     map[string][]*entry // by method, each sorted by name
	templates []*entry            // the most specific first
	everHad   map[Kind]bool       // a client that is told of an emptied list asks for it

	extensions []*bind.Extension // all that any service has had

	needsSessions, completes bool
	listsByClient            bool // some tool is only for clients that have an extension
	hasTasks                 bool // or once had, since they outlive their tool
}

type entryKey struct {
	kind Kind
	name string
}

// names returns the entry's name and its former ones.
func (e *entry) names() []string { return append([]string{e.Name}, e.aliases...) }

// find returns the entry that serves a name or URI, or nil.
func (r *registry) find(kind Kind, name string) *entry {
	if kind == KindResource {
		return r.findResource(name)
	}
	return r.entries[entryKey{kind, name}]
}

// with returns the registry that follows r.
func (r *registry) with(services []*Service) *registry {
	next := &registry{services: services, lists: map[string][]*entry{}, entries: map[entryKey]*entry{}, everHad: map[Kind]bool{}}
	next.fixed = map[string]*entry{}
	maps.Copy(next.everHad, r.everHad)
	next.hasTasks, next.groups = r.hasTasks, slices.Clone(r.groups)
	next.extensions = slices.Clone(r.extensions)
	for _, service := range services {
		next.extensions = service.source.appendExtensions(next.extensions)
		for _, e := range service.source.entries { // with those that options leave out
			next.everHad[e.Kind] = true
		}
		next.groups = append(next.groups, service.groups...)
		for _, e := range service.entries {
			for _, name := range e.names() {
				next.entries[entryKey{e.Kind, name}] = e
			}
			next.scopes = append(next.scopes, e.Scopes...)
			next.lists[e.listMethod()] = append(next.lists[e.listMethod()], e)
			next.needsSessions = next.needsSessions || e.wantsRequest || e.questions != nil || e.resource != nil
			next.listsByClient = next.listsByClient || e.needsExtension != ""
			next.hasTasks = next.hasTasks || e.task != 0
			next.completes = next.completes || len(e.completions) > 0
			if e.resource != nil && e.resource.template != nil {
				next.templates = append(next.templates, e)
			} else if e.resource != nil {
				for _, uri := range e.names() {
					next.fixed[uritemplate.Normalize(uri)] = e
				}
			}
		}
	}
	for _, list := range next.lists {
		sortedByName(list)
	}
	slices.Sort(next.groups)
	next.groups = slices.Compact(next.groups)
	slices.Sort(next.scopes)
	next.scopes = slices.Compact(next.scopes)
	slices.SortStableFunc(next.templates, func(a, b *entry) int {
		return cmp.Compare(b.resource.template.Literal, a.resource.template.Literal)
	})
	return next
}

func (e *entry) listMethod() string {
	switch {
	case e.Kind == KindTool:
		return methodListTools
	case e.Kind == KindPrompt:
		return methodListPrompts
	case e.resource.template == nil:
		return methodListResources
	}
	return methodListTemplates
}

// sortedByName sorts entries in place.
func sortedByName(entries []*entry) []*entry {
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.Name, b.Name) })
	return entries
}
