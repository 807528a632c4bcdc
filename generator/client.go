package generator

import (
	"path/filepath"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/importer"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
)

// client makes the file that //mcp:client asks for, if any.
func (x extraOutputs) client(pkg *annotations.Package, service *model.Service, c *contract.Contract) []File {
	d, ok := annotations.Client.Get(pkg.Directives)
	if !ok {
		return nil
	}
	dir, ok := x.path(pkg, d)
	if !ok {
		return nil
	}
	path := filepath.Join(dir, importer.ClientFileName)
	into := packageIn(dir, importer.ClientFileName)
	if dir == pkg.Dir || into.Name == "main" || filepath.Ext(dir) == ".go" {
		x.diags.Addf(d.Pos, diag.Directive, "a client is a package that others import; name a folder of its own, as in %s %sclient", d, importer.PackageName(service.Name))
		return nil
	}
	exact := *c
	exact.Tools = nil
	tools := service.AllTools()
	for _, tool := range c.Tools {
		if tool.OutputSchema != nil && tools[tool.Name].OutputFile == nil {
			tool.OutputSchema = schema.MarkUnsigned(tool.OutputSchema, tools[tool.Name].Output)
		}
		exact.Tools = append(exact.Tools, tool)
	}
	if dir == pkg.ModuleDir && into.Declared == nil {
		into.Name = importer.PackageName(service.Name) // the module's root folder has a different name in each checkout
	}
	code, err := importer.Client(Header, &exact, into)
	if err != nil {
		x.diags.Addf(d.Pos, diag.Directive, "mcpgen made an invalid client; please report it: %v", err)
	}
	return []File{{path, code}}
}
