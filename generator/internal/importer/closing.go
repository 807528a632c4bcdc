package importer

import (
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// closeObjects makes an object refuse unknown keys, as a struct does, if its schema names all its keys
// in every use. It returns the pointers of the objects that were explicitly open.
func (s *source) closeObjects() (wereOpen []string) {
	closable, seen := map[string]bool{}, map[string]bool{}
	for queue := [][]*jsonschema.Schema{{s.Root}}; len(queue) > 0; queue = queue[1:] {
		for _, c := range choicesOf(queue[0]...) {
			id := identity([]choice{c})
			if seen[id] {
				continue
			}
			seen[id] = true
			if len(seen) > maxObjects {
				return nil
			}
			names := propertiesOf(c)
			for _, name := range names {
				queue = append(queue, jsonschema.Property(name, c...))
			}
			for _, schema := range c {
				for _, inner := range slices.Concat(schema.ItemSchemas(), schema.OtherProperties()) {
					if inner != schema.Sub("contains") {
						queue = append(queue, []*jsonschema.Schema{inner})
					}
				}
				pointer := schema.Pointer()
				if soFar, known := closable[pointer]; len(schema.Subs("properties")) > 0 {
					closable[pointer] = (soFar || !known) && len(schema.Subs("properties")) == len(names) && s.namesAllKeys(c)
				}
			}
		}
	}
	for _, pointer := range slices.Sorted(maps.Keys(closable)) {
		if closable[pointer] {
			if open := s.tree.Find(pointer + "/additionalProperties"); open != nil && open.Text != "false" {
				wereOpen = append(wereOpen, "#"+pointer)
			}
			s.set(pointer+"/additionalProperties", jsonschema.NewBoolean(false))
		}
	}
	return wereOpen
}

// namesAllKeys reports whether a choice describes no keys besides its properties.
func (s *source) namesAllKeys(c choice) bool {
	names := propertiesOf(c)
	for _, schema := range c {
		if others := schema.Sub("additionalProperties"); s.keepsOpen && others != nil && !others.IsFalse() {
			return false
		}
		for _, other := range schema.OtherProperties() {
			if kinds := jsonschema.TypesOf(other); kinds != 0 && kinds != jsonschema.Any || len(schema.Subs("patternProperties")) > 0 {
				return false
			}
		}
	}
	return !slices.ContainsFunc(propertiesOf(conditions(c)), func(name string) bool { return !slices.Contains(names, name) })
}
