package annotations

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/load"
)

// memberCheck finds constants and structs that seem to belong to an enum or a
// union, but would be left out of it. It works on syntax, since the packages
// that it checks include dependencies, which have no types.
type memberCheck struct {
	*Reader
	pkg           *Package // holds only the rules that the package allows
	serves        bool     // the package has served functions
	enums, unions map[string]*load.Decl
}

func (r *Reader) checkMembers(source *load.Package, clauses []*Notes, serves bool) {
	c := memberCheck{r, new(Package), serves, map[string]*load.Decl{}, map[string]*load.Decl{}}
	for _, clause := range clauses {
		c.pkg.Allowed = append(c.pkg.Allowed, clause.Directives.Allowed()...)
	}
	var structs []*load.Decl
	declared := map[string]bool{} // methods, as T.M
	for _, file := range source.Files {
		for _, decl := range file.Decls {
			spec, isType := decl.Node.(*ast.TypeSpec)
			switch ds := r.decl(decl).Directives; {
			case decl.Kind == load.Func:
				declared[decl.QualifiedName()] = true
			case Enum.In(ds):
				c.enums[decl.Name.Name] = decl
			case Union.In(ds):
				c.unions[decl.Name.Name] = decl
			case isType && !serves && !decl.Name.IsExported():
				if _, ok := spec.Type.(*ast.StructType); ok {
					structs = append(structs, decl)
				}
			}
		}
	}
	for _, file := range source.Files {
		for _, decl := range file.Syntax.Decls {
			if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.CONST {
				c.constants(group)
			}
		}
	}
	for _, union := range c.unions {
		c.variants(union, structs, declared)
	}
}

func (c *memberCheck) constants(group *ast.GenDecl) {
	var enum *load.Decl     // the enum of the last constant that was declared with a type
	var literal token.Token // the kind of that constant's value
	typed := false          // the current constant has that type
	for _, spec := range group.Specs {
		spec := spec.(*ast.ValueSpec)
		if spec.Values != nil { // without values, a constant repeats the type of the one before
			typed = spec.Type != nil
			if typed {
				name, _ := spec.Type.(*ast.Ident)
				enum, literal = c.enums[name.String()], literalKind(spec.Values[0])
			}
		}
		name := spec.Names[0]
		switch pos := c.Position(name.Pos()); {
		case enum == nil || name.Name == "_":
		case typed && !c.serves && !name.IsExported():
			c.pkg.Report(c.diags, c.decl(enum), pos, diag.Unexported,
				"%s is not exported, so other packages serve enum %s without it; export it, or put //mcp:allow %s on the type", name, enum.Name, diag.Unexported.Name)
		case !typed && spec.Values != nil && literal != token.ILLEGAL && literalKind(spec.Values[0]) == literal:
			c.pkg.Report(c.diags, c.decl(enum), pos, diag.UntypedConstant,
				"%s has no type, so enum %s lacks it; write %[1]s %[2]s = …, or move it out of this group", name, enum.Name)
		}
	}
}

func literalKind(value ast.Expr) token.Token {
	if literal, ok := value.(*ast.BasicLit); ok {
		return literal.Kind
	}
	return token.ILLEGAL
}

// variants reports the unexported structs that declare every method of a union.
func (c *memberCheck) variants(union *load.Decl, structs []*load.Decl, declared map[string]bool) {
	iface, ok := union.Node.(*ast.TypeSpec).Type.(*ast.InterfaceType)
	if !ok || iface.Methods.NumFields() == 0 {
		return
	}
	for _, s := range structs {
		lacks := func(m *ast.Field) bool { return m.Names == nil || !declared[s.Name.Name+"."+m.Names[0].Name] }
		if !slices.ContainsFunc(iface.Methods.List, lacks) {
			c.pkg.Report(c.diags, c.decl(union), s.Pos, diag.Unexported,
				"%s is not exported, so other packages serve union %s without it; export it, or put //mcp:allow %s on the interface", s.Name, union.Name, diag.Unexported.Name)
		}
	}
}
