package bundle

import (
	"cmp"
	"encoding/json"
	"math"
	"strings"

	"github.com/mcpgen/mcpgen/generator/contract"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// setting is an environment variable as both formats describe it to the person who fills it in.
type setting struct {
	name, title, help string
	required, secret  bool
	kind              string // "string", "number" or "boolean"
	fallback          string // the default, as it would be written in the variable
	choices           []string
	minimum, maximum  json.Number
}

func (r *Release) settings() (all []setting) {
	for _, s := range r.Contract.Settings {
		all = append(all, describe(s))
	}
	return all
}

func describe(from contract.Setting) setting {
	schema, _ := jsonschema.Parse(from.Schema) // it is valid JSON
	s := setting{
		name: from.Name, title: cmp.Or(schema.Get("title").Text, from.Name), help: schema.Get("description").Text,
		required: from.Required, secret: from.IsSecret(), kind: "string",
		minimum: cmp.Or(from.FieldRules[""].Minimum, json.Number(schema.Get("minimum").Text)),
		maximum: cmp.Or(from.FieldRules[""].Maximum, json.Number(schema.Get("maximum").Text)),
	}
	kind := schema.Get("type").Text
	if kind == "array" {
		s.help = strings.TrimSpace(s.help + " Separate items with commas.")
	}
	if s.secret { // hosts hide only strings, and even a secret's default is not for a public listing
		return s
	}
	// Hosts keep a number as a float64, which would round a large integer such as an ID.
	if kind == "number" || kind == "integer" && isExact(s.minimum) && isExact(s.maximum) {
		s.kind = "number"
	} else if kind == "boolean" {
		s.kind = kind
	}
	s.fallback = asVariable(schema.Get("default"))
	for _, choice := range schema.Get("enum").Items {
		s.choices = append(s.choices, choice.Text)
	}
	return s
}

func isExact(bound json.Number) bool {
	f, err := bound.Float64()
	return err == nil && math.Abs(f) < 1<<53
}

// asVariable writes a value as the server would read it from the environment.
func asVariable(v jsonschema.Value) string {
	var items []string
	for _, item := range v.Items {
		if item.Text == "" || item.Text != strings.TrimSpace(item.Text) || strings.ContainsAny(item.Text, ",[") {
			return v.JSON()
		}
		items = append(items, item.Text)
	}
	return cmp.Or(strings.Join(items, ","), v.Text)
}
