package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// CheckMentions reports each tool or argument that a skill names and the server lacks. The contract has the included tools too.
func CheckMentions(service *model.Service, c *contract.Contract, diags *diag.List) {
	for _, skill := range service.Skills {
		for _, mention := range skill.Mentions {
			if err := checkMention(mention.Text, c.Tools); err != nil {
				diags.Addf(mention.Pos, diag.Skill, "`tool:%s` names nothing: %v", mention.Text, err)
			}
		}
	}
}

func checkMention(text string, tools []contract.Tool) error {
	var names []string
	var tool *contract.Tool
	for i, t := range tools {
		if !t.IsForModel() {
			continue
		}
		// A tool's own name may hold a dot. The tools are sorted, so the longest that fits is the last.
		if names = append(names, t.Name); strings.HasPrefix(text+".", t.Name+".") {
			tool = &tools[i]
		}
	}
	if name, _, _ := strings.Cut(text, "."); tool == nil {
		return fmt.Errorf("the model is shown no tool %q%s", name, annotations.ChooseFrom(name, names))
	}
	root, err := jsonschema.Parse(tool.InputSchema)
	if text == tool.Name || err != nil { // a missing schema has been reported
		return nil
	}
	at, owner := []*jsonschema.Schema{jsonschema.Read(root)}, tool.Name
	for key := range strings.SplitSeq(text[len(tool.Name)+1:], ".") {
		at = jsonschema.Walk(at, func(s *jsonschema.Schema) []*jsonschema.Schema {
			return slices.Concat(jsonschema.Possible(s), s.ItemSchemas())
		})
		if known := jsonschema.PropertyNames(at...); !slices.Contains(known, key) {
			return fmt.Errorf("%s has no argument %q%s", owner, key, annotations.ChooseFrom(key, known))
		}
		at, owner = jsonschema.Property(key, at...), owner+"."+key
	}
	return nil
}
