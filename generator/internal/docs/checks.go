package docs

import "github.com/mcpgen/mcpgen/generator/internal/model"

// Checks says which checks a tool applies to its required arguments beyond their schema. The contract
// does not record this.
type Checks int

// The kinds of check, in order of how likely they are to refuse a generated example.
const (
	SchemaOnly Checks = iota
	OwnRules          // a Validate method
	OwnSyntax         // an unmarshaler, with no example or format that shows what it accepts
)

// ChecksOf returns the checks of each tool, by name.
func ChecksOf(service *model.Service) map[string]Checks {
	checks := map[string]Checks{}
	for name, tool := range service.AllTools() {
		checks[name] = checksOf(tool.Input, map[*model.Value]bool{})
	}
	return checks
}

func checksOf(v *model.Value, seen map[*model.Value]bool) (checks Checks) {
	if v == nil || seen[v] || v.Rules.Examples != nil || v.Rules.Default != nil {
		return SchemaOnly
	}
	seen[v] = true
	if v.HasOwnSyntax() {
		return OwnSyntax
	}
	if v.Validators != nil {
		checks = OwnRules
	}
	parts := v.Parts()
	if shape, ok := v.Shape.(model.Object); ok {
		parts = nil
		for _, f := range shape.Fields {
			if f.Required {
				parts = append(parts, f.Value)
			}
		}
	}
	for _, part := range parts {
		checks = max(checks, checksOf(part, seen))
	}
	return checks
}
