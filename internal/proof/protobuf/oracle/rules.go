package oracle

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

// isDocumented reports whether a problem with something that protojson wrote is one that docs/reference/protobuf.md lists.
func isDocumented(message protoreflect.MessageDescriptor, arguments any, problem runtimetest.Problem) bool {
	field, value := locate(message, arguments, problem.Path)
	if field == nil {
		return false
	}
	text, _ := value.(string)
	_, isNumber := value.(json.Number)
	switch {
	case isOutputOnly(field):
		return problem.Code == "unknown"
	case value == nil:
		return isRequired(field)
	case field.Enum() != nil:
		return isNumber || isUnspecified(field.Enum().Values().ByName(protoreflect.Name(text)))
	case field.Name() == "update_mask":
		return value == ""
	}
	return problem.Code == "type" && slices.Contains([]string{"NaN", "Infinity", "-Infinity"}, text)
}

// locate follows a JSON Pointer, and returns the last field on it with the value that was sent.
func locate(message protoreflect.MessageDescriptor, value any, pointer string) (field protoreflect.FieldDescriptor, _ any) {
	inCollection := false
	for _, token := range strings.Split(pointer, "/")[1:] {
		token = strings.NewReplacer("~1", "/", "~0", "~").Replace(token)
		if items, ok := value.([]any); ok {
			value = items[must(strconv.Atoi(token))]
		} else {
			value = value.(map[string]any)[token]
		}
		if !inCollection {
			if field = message.Fields().ByJSONName(token); field == nil {
				return nil, nil
			}
		} else if field.IsMap() {
			field = field.MapValue()
		}
		message, inCollection = field.Message(), !inCollection && field.Cardinality() == protoreflect.Repeated
	}
	return field, value
}
