package contract

import "github.com/mcpgen/mcpgen/internal/jsonschema"

// formerPatterns holds the patterns that earlier versions wrote for validate tags, each
// with the rules that the same tag has now. Those accept all that the pattern did, which
// a comparison could not work out, so an unchanged source would seem to have broken.
var formerPatterns = map[string]struct{ pattern, excluded string }{
	// required, on a duration
	`^[-+]?[1-9][0-9]*(\.[0-9]+)?(ns|us|µs|μs|ms|s|m|h)([0-9]+(\.[0-9]+)?(ns|us|µs|μs|ms|s|m|h))*$`: {
		`^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`, "0s",
	},
	// url
	`^([^:Ff][^:]*|ftps?):(//([^/?#@]*@)?([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?([/?#]|$)|[^/?#])|^file:///[^/?#]`: {
		`^(([^:Ff]|[Ff]([^:Ii]|[Ii]([^:Ll]|[Ll]([^:Ee]|[Ee][^:]))))[^:]*|[^:]{1,3}):` +
			`(//([^/?#@]*@)?([\w.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]+)?([/?#]|$)|[^/?#])|^[Ff][Ii][Ll][Ee]:(//[\w.-]*)?/[^/?#]`, "",
	},
}

// parseUpgraded parses a schema, and replaces each of [formerPatterns] in it.
func parseUpgraded(schema []byte) jsonschema.Value {
	value, _ := jsonschema.Parse(schema) // it is valid JSON or empty
	upgrade(&value)
	return value
}

func upgrade(v *jsonschema.Value) {
	for i := range v.Items {
		upgrade(&v.Items[i])
	}
	excluded := ""
	for i := range v.Members {
		m := &v.Members[i]
		upgrade(&m.Value)
		if now, ok := formerPatterns[m.Value.Text]; ok && m.Key == "pattern" {
			m.Value, excluded = jsonschema.NewString(now.pattern), now.excluded
		}
	}
	if excluded != "" {
		not := jsonschema.Value{Type: jsonschema.Object}
		not.Add("const", jsonschema.NewString(excluded))
		v.Add("not", not)
	}
}
