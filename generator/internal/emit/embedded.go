package emit

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

const (
	appsPath   = model.RuntimePath + "/apps"
	skillsPath = model.RuntimePath + "/skills"
)

// embeddedResources writes the resources for the service's pages and skills.
func (f *file) embeddedResources() (resources []jen.Code) {
	for _, app := range f.service.Apps {
		var fields keyed
		fields.addText("URI", app.URI)
		f.out.Anon("embed")
		html := f.embed("Page", f.builtin("string"), app.File.Name)
		resources = append(resources, f.qualified(appsPath, "apps", "Page").Call(html, f.embeddedResource(fields, &app.Embedded)))
	}
	for _, skill := range f.service.Skills {
		// The folder brings in new files with no need to generate, but Go leaves out some names unless they are given.
		patterns := []string{skill.Dir}
		for _, file := range skill.Files {
			if strings.Contains(strings.TrimPrefix(file.Name, skill.Dir), "/_") {
				patterns = append(patterns, file.Name)
			}
		}
		var folder keyed
		folder.add("Files", f.embed("Skill", f.qualified("embed", "embed", "FS"), patterns...))
		folder.addText("Dir", skill.Dir)
		folder.add("FrontMatter", text(skill.FrontMatter))
		resources = append(resources, f.qualified(skillsPath, "skills", "Skill").Call(
			f.qualified(skillsPath, "skills", "Folder").Add(lines(folder...)), f.embeddedResource(nil, &skill.Embedded)))
	}
	return resources
}

func (f *file) embeddedResource(fields keyed, e *model.Embedded) jen.Code {
	entry := &model.Entry{Name: e.Name, Description: e.Description, Meta: e.Meta, Policy: e.Policy}
	return f.bind("Resource").Add(lines(append(append(fields, f.presentation(entry)...), f.policy(entry)...)...))
}

// embed declares a variable that holds files.
func (f *file) embed(want string, t jen.Code, names ...string) jen.Code {
	variable, decl := f.topLevel(want), jen.Null()
	for _, name := range names {
		// A bracket is the only character of a pattern that Go allows in an embedded file's name.
		decl.Comment("//go:embed " + strconv.Quote(strings.ReplaceAll(name, "[", "[[]"))).Line()
	}
	f.constants = append(f.constants, decl.Var().Id(variable).Add(t))
	return jen.Id(variable)
}
