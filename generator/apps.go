package generator

import (
	"path"
	"slices"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/generator/internal/schema"
	"github.com/mcpgen/mcpgen/generator/internal/typescript"
)

// typesFileName is the name of the TypeScript declarations in each folder that has a page.
const typesFileName = "mcp_gen.d.ts"

// pageTypes makes the TypeScript declarations for the pages of //mcp:app, if there are any.
func (x extraOutputs) pageTypes(pkg *annotations.Package, service *model.Service, c *contract.Contract) (files []File) {
	if service.Apps == nil {
		return nil
	}
	var tools []typescript.Tool
	sources := service.AllTools()
	for _, t := range c.Tools {
		if t.IsForPages() {
			tools = append(tools, typescript.Tool{Name: t.Name, Description: t.Description, Input: t.InputSchema, Output: schema.Sent(t.OutputSchema, sources[t.Name])})
		}
	}
	text := []byte(Header + "\n" + typescript.Declarations(tools))
	var names []string
	for _, app := range service.Apps {
		if name := path.Join(path.Dir(app.File.Name), typesFileName); !slices.Contains(names, name) {
			names = append(names, name)
			if path, ok := x.path(pkg, annotations.Parsed[string]{Directive: annotations.Directive{Pos: app.Pos}, Value: name}); ok {
				files = append(files, File{path, text})
			}
		}
	}
	return files
}
