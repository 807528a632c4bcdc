package model

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Include is an //mcp:include, with the service of the package that it names.
type Include struct {
	annotations.Inclusion
	Pos     token.Position
	Service *Service
	// Receivers holds the parameters of that package's constructor, as the including package names them.
	Receivers []*Receiver
}

// Member is a package whose own entries a service serves.
type Member struct {
	*Service
	Prefix string   // of all the includes that lead to it
	Via    *Include // the first of those; nil for the service itself
}

// Members returns the service itself, and then each package that it includes, directly or not.
func (s *Service) Members() []Member {
	members := []Member{{Service: s}}
	for _, include := range s.Includes {
		for _, member := range include.Service.Members() {
			members = append(members, Member{member.Service, include.Prefix + member.Prefix, include})
		}
	}
	return members
}

// AllTools returns the service's own and included tools, by the names under which it serves them.
func (s *Service) AllTools() map[string]*Tool {
	tools := map[string]*Tool{}
	for _, member := range s.Members() {
		for _, tool := range member.Tools {
			tools[member.Prefix+tool.Name] = tool
		}
	}
	return tools
}

// Parameters returns the receivers that the constructor takes: the package's own, and then those of each include.
func (s *Service) Parameters() []*Receiver {
	all := slices.Clone(s.Receivers)
	for _, include := range s.Includes {
		all = append(all, include.Receivers...)
	}
	return all
}

// include adds other packages to the service, once its own entries are known.
func (b *builder) include(includes []*Include) {
	b.service.Includes = includes
	for _, include := range includes {
		for _, r := range include.Service.Parameters() {
			include.Receivers = append(include.Receivers, b.includedReceiver(include, r))
		}
		if constraint := include.Service.Constraint; constraint != "" && constraint != b.service.Constraint {
			b.pkg.Report(b.diags, new(annotations.Notes), include.Pos, diag.BuildConstraint,
				"%s serves only in builds with %s, so the generated code would break the others; annotate functions there that every build has", include.Package, constraint)
		}
	}
	b.checkClashes()
}

// includedReceiver returns a receiver under a name that this package can write. If its own name
// is unexported or internal, an exported alias in the included package will do.
func (b *builder) includedReceiver(include *Include, r *Receiver) *Receiver {
	scope := include.Service.Package.Types.Scope()
	names := []*types.TypeName{r.Name}
	for _, name := range scope.Names() {
		if alias, ok := scope.Lookup(name).(*types.TypeName); ok && types.Identical(alias.Type(), r.Type) {
			names = append(names, alias)
		}
	}
	for _, name := range names {
		if name.Exported() && b.pkg.CanImport(name.Pkg().Path()) {
			return &Receiver{Type: r.Type, Name: name, Pointer: r.Pointer}
		}
	}
	b.diags.Addf(include.Pos, diag.Include, "%s would take a %s.%s, which is unexported or internal; export it, or give it an exported alias in %s",
		Constructor, r.Name.Pkg().Name(), r.Name.Name(), include.Package)
	return r
}

// servedName is a name or URI by which a client reaches an entry.
type servedName struct{ kind, name string }

// declaration is where a servedName comes from.
type declaration struct {
	servedName
	member  Member
	pos     token.Position
	isAlias bool
}

func (m Member) declarations() (all []declaration) {
	add := func(kind string, e *Entry) {
		all = append(all, declaration{servedName{kind, m.Prefix + e.Name}, m, e.NamePos, false})
		for _, alias := range e.Aliases {
			all = append(all, declaration{servedName{kind, m.Prefix + alias.Name}, m, alias.Pos, true})
		}
	}
	for _, tool := range m.Tools {
		add("tool", &tool.Entry)
	}
	for _, prompt := range m.Prompts {
		add("prompt", &prompt.Entry)
	}
	for _, r := range m.Resources {
		all = append(all, declaration{servedName{"resource", r.URI}, m, r.NamePos, false})
	}
	for _, e := range m.Embedded() {
		all = append(all, declaration{servedName{"resource", e.URI}, m, e.Pos, false})
	}
	return all
}

// checkClashes reports each name that two members have, at the later //mcp:include.
func (b *builder) checkClashes() {
	taken := map[servedName]declaration{}
	for _, member := range b.service.Members() {
		for _, d := range member.declarations() {
			key := d.servedName
			if d.kind == "resource" {
				key.name = bind.Shape(d.name)
			}
			first, clash := taken[key]
			remedy := "rename one, or add prefix= to this line"
			if d.kind == "resource" {
				remedy = "a prefix does not apply to URIs, so change one"
			}
			switch {
			case !clash:
				taken[key] = d
			case first.member.Via == member.Via: // the package that has both has reported it
			case first.member.Service == member.Service:
				remedy = "remove one, or give them different prefixes"
				if member.Resources != nil || member.Embedded() != nil {
					remedy = "remove one, since no prefix applies to the URIs of its resources"
				}
				b.diags.Addf(member.Via.Pos, diag.Include, "package %s is included through this line and through %s; %s", member.Package.Path, annotations.Brief(first.member.Via.Pos), remedy)
			case first.name != d.name:
				b.diags.Addf(member.Via.Pos, diag.Name, "%s at %s matches the same URIs as %s at %s; %s", d.name, b.describe(d), first.name, b.describe(first), sameShapeRemedy)
			default:
				b.diags.Addf(member.Via.Pos, diag.Name, "%s %q is declared at %s and also at %s; %s", d.kind, d.name, b.describe(first), b.describe(d), remedy)
			}
		}
	}
}

func (b *builder) describe(d declaration) string {
	if d.isAlias {
		return b.service.Locate(d.member.Service, d.pos) + " (as an alias)"
	}
	return b.service.Locate(d.member.Service, d.pos)
}

// Locate formats a position in another service for a message about this one. Many packages have
// a tools.go, so it gives the file's path from this package's folder, or else the import path.
func (s *Service) Locate(other *Service, pos token.Position) string {
	folder := other.Package.Path
	if rel, err := filepath.Rel(s.Package.Dir, other.Package.Dir); err == nil && other.Package.ModuleDir == s.Package.ModuleDir {
		folder = filepath.ToSlash(rel)
	}
	return fmt.Sprintf("%s:%d", path.Join(folder, filepath.Base(pos.Filename)), pos.Line)
}
