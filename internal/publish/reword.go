package publish

import (
	"encoding/json"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Reword returns a schema in which each title and description has been through reword.
// It keeps the descriptions by which [Restore] knows our schemas.
func Reword(raw json.RawMessage, reword func(string) string) json.RawMessage {
	root, _ := jsonschema.Parse(raw) // one that does not parse has no subschemas
	for _, s := range jsonschema.Reachable(jsonschema.Read(root)) {
		for _, keyword := range []string{"title", "description"} {
			if text := s.Get(keyword).Text; text != "" && text != quotedIntegers && text != noOtherKeys {
				*root.Find(jsonschema.Join(s.Pointer(), keyword)) = jsonschema.NewString(reword(text))
			}
		}
	}
	return json.RawMessage(root.JSON())
}
