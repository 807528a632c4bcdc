package contract

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Setting is an environment variable that the server reads, from //mcp:config.
type Setting struct {
	Name     string `json:"name"`
	Required bool   `json:"required,omitempty"`
	// Aliases are its former names, which are read if it is unset.
	Aliases []string `json:"aliases,omitempty"`
	// Schema describes a string, number or boolean, or an array of those. It has writeOnly for a secret.
	Schema json.RawMessage `json:"schema"`
	// FieldRules maps the JSON Pointer of a value in the schema to the rules of its Go type.
	FieldRules map[string]FieldRules `json:"fieldRules,omitempty"`
}

// IsSecret reports whether the setting's value must never be shown or written.
func (s Setting) IsSecret() bool {
	schema := parseUpgraded(s.Schema)
	return schema.Get("writeOnly").Text == "true" || schema.Get("items").Get("writeOnly").Text == "true"
}

func (s *Setting) names() names { return names{s.Name, s.Aliases} }

// ConflictingSettings returns the names of the variables that both contracts have, with rules that differ.
func (c *Contract) ConflictingSettings(other *Contract) (names []string) {
	for _, theirs := range other.Settings {
		conflicts := func(ours Setting) bool {
			return strings.EqualFold(ours.Name, theirs.Name) &&
				(ours.Name != theirs.Name || !jsonschema.Equal(withoutWording(parseUpgraded(ours.Schema)), withoutWording(parseUpgraded(theirs.Schema))))
		}
		if slices.ContainsFunc(c.Settings, conflicts) {
			names = append(names, theirs.Name)
		}
	}
	return names
}

func withoutWording(schema jsonschema.Value) jsonschema.Value {
	rules := jsonschema.Value{Type: jsonschema.Object}
	for _, m := range schema.Members {
		if m.Key == "items" {
			m.Value = withoutWording(m.Value)
		}
		if !wordingAnnotations[m.Key] {
			rules.Add(m.Key, m.Value)
		}
	}
	return rules
}

// IncludeSettings adds the settings of an included package. A variable that both read is
// required or secret if it is so for either, and has only the former names that both accept.
func (c *Contract) IncludeSettings(included []Setting) {
	for _, theirs := range included {
		i, shared := slices.BinarySearchFunc(c.Settings, theirs, func(a, b Setting) int { return cmp.Compare(a.Name, b.Name) })
		if !shared {
			c.Settings = slices.Insert(c.Settings, i, theirs)
			continue
		}
		ours := &c.Settings[i]
		ours.Required = ours.Required || theirs.Required
		if theirs.IsSecret() && !ours.IsSecret() {
			ours.Schema = theirs.Schema
		}
		ours.Aliases = without(ours.Aliases, without(ours.Aliases, theirs.Aliases))
	}
}

// settings compares the variables. Here it is deployments that can break, rather than clients.
func (c *comparison) settings(before, now []Setting) {
	mustSet := breaks("the server will not start where it is unset", "give it a default, or make it optional")
	for _, p := range match(before, now, (*Setting).names) {
		at := location{changes: &c.changes, kind: "setting", name: cmp.Or(p.now, p.before).Name}
		switch {
		case p.before == nil && p.now.Required:
			at.recordMessage(mustSet, "", "added, and required")
		case p.before == nil:
			at.recordMessage(safe, "", "added")
		case p.now == nil:
			at.recordMessage(breaks("it will be ignored where it is set", "restore it; if it was renamed, keep the old name with alias="+at.name), "", "removed")
		default:
			at.names(p.before.names(), p.now.names(), true)
			if was, is := valueOf(p.before.Required), valueOf(p.now.Required); p.now.Required && !p.before.Required {
				at.record(mustSet, "required", "now required", was, is)
			} else if p.before.Required && !p.now.Required {
				at.record(safe, "required", "now optional", was, is)
			}
			read := func(s *Setting) *document { return c.readInput(s.Schema, Extra{FieldRules: s.FieldRules}) }
			(&schemaComparison{comparison: c, setting: true}).run(at, read(p.before), read(p.now))
		}
	}
}
