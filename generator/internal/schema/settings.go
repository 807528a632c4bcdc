package schema

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/generator/internal/model"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// settings makes the schema of the struct with //mcp:config, and returns its variables for the contract.
func (s *serviceBuilder) settings() (settings []contract.Setting) {
	v := s.service.Settings
	if v == nil {
		return nil
	}
	raw, origins := s.schema(v, origin{chain: (*diag.Chain)(nil).To("settings"), allowed: s.service.Allowed}, true)
	var object struct{ Properties map[string]json.RawMessage }
	if json.Unmarshal(raw, &object) != nil {
		return nil // an error has been reported, so there is no schema
	}
	aliases, rules := fieldAliases(origins), fieldRules(s.service.Package.Types, origins)
	for _, f := range v.Fields() {
		pointer := jsonschema.Join("", "properties", f.Name)
		setting := contract.Setting{Name: f.Name, Required: f.Required, Aliases: aliases[pointer], Schema: object.Properties[f.Name]}
		for _, inside := range []string{"", "/items"} {
			if own, ok := rules[pointer+inside]; ok {
				setting.FieldRules = map[string]contract.FieldRules{inside: own}
			}
		}
		settings = append(settings, setting)
	}
	slices.SortFunc(settings, func(a, b contract.Setting) int { return strings.Compare(a.Name, b.Name) })
	return settings
}

// CheckSharedSettings reports each variable that an included package reads by other rules than the
// server so far. One value must do for both, and what is a secret for one must not be shown by the other.
func CheckSharedSettings(service *model.Service, own *contract.Contract, include *model.Include, included *contract.Contract, diags *diag.List) {
	for _, name := range own.ConflictingSettings(included) {
		var places []string
		for _, member := range service.Members() {
			if member.Settings == nil {
				continue
			}
			for _, f := range member.Settings.Fields() {
				if strings.EqualFold(f.Name, name) {
					places = append(places, fmt.Sprintf("%s for package %s", annotations.Brief(f.Value.Pos), member.Package.Name))
				}
			}
		}
		diags.Addf(include.Pos, diag.Setting, "%s is read by different rules at %s; give the fields the same name, type, default and keywords, or rename one variable", name, strings.Join(slices.Compact(places), " and "))
	}
}
