package schema

import (
	"slices"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// CheckIncluded reports what hosts would mishandle in included tools only because they are part
// of this server: their longer names, and their number. Their own packages report the rest.
func CheckIncluded(service *model.Service, diags *diag.List) {
	at, index := origin{allowed: service.Allowed}, len(service.Tools)
	for _, include := range service.Includes {
		for _, member := range include.Service.Members() {
			for _, tool := range member.Tools {
				name := member.Prefix + tool.Name
				known := contract.CheckHosts(include.Service.Name, 0, contract.Tool{Name: name})
				for _, f := range contract.CheckHosts(service.Name, index, contract.Tool{Name: include.Prefix + name}) {
					if !slices.ContainsFunc(known, func(k contract.HostFinding) bool { return k.Rule == f.Rule }) {
						at.chain = (*diag.Chain)(nil).To("tool " + include.Prefix + name + " at " + service.Locate(member.Service, tool.NamePos))
						at.report(diags, diag.Finding{Pos: include.Pos, Rule: f.Rule, Message: f.Message})
					}
				}
				index++
			}
		}
	}
}
