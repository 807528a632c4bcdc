package emit

import (
	"go/token"
	"slices"
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

func (f *file) constructor() {
	s := f.service
	// Claimed first, so that it is the user's packages that get other names.
	result := jen.Op("*").Add(f.runtime("Service"))
	f.codec("")

	var params []jen.Code
	for _, r := range s.Parameters() {
		t := f.named(r.Name, nil, token.Position{})
		if r.Pointer {
			t = jen.Op("*").Add(t)
		}
		params = append(params, f.receiver(r).Add(t))
	}
	var fields keyed
	fields.addText("Name", s.Name)
	fields.addText("Instructions", s.Instructions)
	fields.addText("Package", s.Package.Path)
	addList(&fields, "Errors", f.bind("PublicError"), s.Errors, f.publicError)
	addList(&fields, "Tools", f.bind("Tool"), s.Tools, f.tool)
	isTemplate := func(r *model.Resource) bool { return r.IsTemplate }
	isFixed := func(r *model.Resource) bool { return !r.IsTemplate }
	addList(&fields, "Resources", f.bind("Resource"), slices.DeleteFunc(slices.Clone(s.Resources), isTemplate), f.resource, f.embeddedResources()...)
	addList(&fields, "Templates", f.bind("Template"), slices.DeleteFunc(slices.Clone(s.Resources), isFixed), f.resource)
	addList(&fields, "Prompts", f.bind("Prompt"), s.Prompts, f.prompt)
	addList(&fields, "Includes", f.bind("Include"), s.Includes, f.include)

	f.out.Line().Comment(model.Constructor + " returns what this package serves, for runtime.NewServer.")
	list := jen.Options{Open: "(", Close: ")", Separator: ",", Multi: s.Includes != nil && len(params) > 2}
	f.out.Func().Id(model.Constructor).Custom(list, params...).Add(result).Block(
		jen.Return(f.runtime("NewService").Call(f.bind("Service").Add(lines(fields...)))))
}

func (f *file) include(include *model.Include) jen.Code {
	var receivers []jen.Code
	for _, r := range include.Receivers {
		receivers = append(receivers, f.receiver(r))
	}
	var fields, as keyed
	pkg := include.Service.Package
	fields.add("Service", f.runtime("Declaration").Call(f.qualified(pkg.Path, pkg.Name, model.Constructor).Call(receivers...)))
	as.addText("Prefix", include.Prefix)
	f.addStrings(&as, "Groups", include.Groups)
	f.addStrings(&as, "Scopes", include.Scopes)
	if as != nil {
		fields.add("As", f.bind("Inclusion").Values(as...))
	}
	return lines(fields...)
}

func addList[T any](fields *keyed, name string, elem jen.Code, items []T, write func(T) jen.Code, more ...jen.Code) {
	var list []jen.Code
	for _, item := range items {
		list = append(list, write(item))
	}
	if list = append(list, more...); list != nil {
		fields.add(name, jen.Index().Add(elem).Add(lines(list...)))
	}
}

// receiver returns the constructor's parameter for r: apiClient for APIClient, and issuesTools for issues.Tools.
func (f *file) receiver(r *model.Receiver) *jen.Statement {
	if f.receivers[r] == "" {
		name := r.Name.Name()
		if pkg := r.Name.Pkg(); pkg.Path() != f.service.Package.Path {
			name = pkg.Name() + name
		}
		end := strings.IndexFunc(name+"x", unicode.IsLower)
		if runes := []rune(name[:end]); len(runes) > 1 && end < len(name) {
			end = len(string(runes[:len(runes)-1]))
		}
		f.receivers[r] = f.fresh(strings.ToLower(name[:end]) + name[end:])
	}
	return jen.Id(f.receivers[r])
}

func (f *file) publicError(e model.Error) jen.Code {
	name := f.qualified(e.Package, e.PackageName, e.Name)
	if e.IsType {
		return f.bind("ErrorType").Types(name)
	}
	return f.bind("ErrorValue").Call(jen.Op("&").Add(name))
}
