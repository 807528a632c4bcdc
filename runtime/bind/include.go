package bind

import "slices"

// Include is an //mcp:include.
type Include struct {
	Service Service
	As      Inclusion
}

// Inclusion holds the options of an //mcp:include. The generator applies them to the
// contract with the same methods that the runtime uses, so that the two agree.
type Inclusion struct {
	Prefix         string // of the names and aliases of tools and prompts
	Groups, Scopes []string
}

// Names returns names with the prefix.
func (as Inclusion) Names(names []string) (prefixed []string) {
	for _, name := range names {
		prefixed = append(prefixed, as.Prefix+name)
	}
	return prefixed
}

// Policy returns an entry's policy with the groups and scopes added.
func (as Inclusion) Policy(p Policy) Policy {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	p.Groups, p.Scopes = union(p.Groups, as.Groups), union(p.Scopes, as.Scopes)
	return p
}

// Included returns the packages that s includes directly, as s serves them. Each has the name
// of s, and its public errors too. One package's public errors never reach another beside it.
func (s *Service) Included() (services []Service) {
	for _, include := range s.Includes {
		service := include.As.service(include.Service)
		service.Name, service.Errors = s.Name, slices.Concat(service.Errors, s.Errors)
		services = append(services, service)
	}
	return services
}

// service returns a changed copy of s.
func (as Inclusion) service(s Service) Service {
	s.Tools = changed(s.Tools, func(t *Tool) {
		t.Name, t.Aliases, t.Policy = as.Prefix+t.Name, as.Names(t.Aliases), as.Policy(t.Policy)
	})
	s.Prompts = changed(s.Prompts, func(p *Prompt) {
		p.Name, p.Aliases, p.Policy = as.Prefix+p.Name, as.Names(p.Aliases), as.Policy(p.Policy)
	})
	s.Resources = changed(s.Resources, func(r *Resource) { r.Policy = as.Policy(r.Policy) })
	s.Templates = changed(s.Templates, func(t *Template) { t.Policy = as.Policy(t.Policy) })
	s.Includes = changed(s.Includes, func(nested *Include) {
		nested.As = Inclusion{as.Prefix + nested.As.Prefix, slices.Concat(as.Groups, nested.As.Groups), slices.Concat(as.Scopes, nested.As.Scopes)}
	})
	return s
}

func changed[T any](list []T, change func(*T)) []T {
	list = slices.Clone(list)
	for i := range list {
		change(&list[i])
	}
	return list
}
