package schema

import "github.com/mcpgen/mcpgen/generator/internal/model"

// hiddenDefaults makes and checks the schemas that hold the defaults of the fields that
// //mcp:args leaves out of an input. They are neither published nor in the contract.
func (s *serviceBuilder) hiddenDefaults(origins []origin) {
	for _, at := range origins {
		if def, ok := at.value.Shape.(*model.Def); ok && def.HiddenDefaults() != nil {
			s.schema(def.HiddenDefaults(), origin{chain: at.chain, allowed: at.allowed}, true)
		}
	}
}
