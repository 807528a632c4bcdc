package handwritten

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

// These keywords on an array or object can be judged only by validating all of it.
var opaqueKeywords = []string{"enum", "const", "unevaluatedProperties", "unevaluatedItems"}

// hasRulesOnTheWhole reports whether s has rules for an array or object that
// cannot be checked one member at a time.
func hasRulesOnTheWhole(s *jsonschema.Schema) bool {
	return s.Has(opaqueKeywords...) || s.Has("if", "not", "contains", "propertyNames", "dependencies", "dependentRequired", "dependentSchemas")
}

// valid reports whether value fits s. It drops the validator's message, which could quote a secret.
func (r *reader) valid(s *jsonschema.Schema, value any) bool {
	return s == nil || r.validator.Validate(s, value) == nil
}

// check applies the rules that the codec was not given. If sound is false, the codec
// found problems in the value, and only rules about which keys are present are checked.
func (r *reader) check(p *place, value any, sound bool) {
	before := r.d.Found()
	members, isObject := value.(map[string]any)
	for _, s := range p.certain {
		if isObject {
			r.checkKeys(p, s, members, sound)
		}
		if sound {
			r.checkSubschemas(s, value)
		}
	}
	for _, u := range p.unions {
		if sound || isObject && onlyRequire(u.branches...) {
			r.checkUnion(p, u, value)
		}
	}
	_, isArray := value.([]any)
	for _, s := range slices.Backward(p.certain) {
		if !sound || r.d.Found() > before || r.d.Absent() || (isObject || isArray) && !s.Has(opaqueKeywords...) {
			continue
		}
		err := r.validator.Validate(s, value)
		if err != nil && !isObject && !isArray && len(p.certain) > 1 { // such as a second pattern
			r.reread(r.placeOf(schemas{s}, p.chosen, nil), s, value)
		} else if err != nil {
			r.explainRest(p, s, validator.Reasons(err))
		}
	}
}

// maxExplained is how many problems get a detailed message, which is slow to work out.
// A reply lists far fewer.
const maxExplained = 1000

// reread decodes again a value that is known to break s, to report its problems in detail.
// p is the place that was made from s.
func (r *reader) reread(p *place, s *jsonschema.Schema, value any) {
	before, again := r.d.Found(), r.rereading
	if before <= maxExplained {
		r.rereading = true
		r.d.Reread(marshal(value), func() { r.value(p) })
		r.rereading = again
	}
	if r.d.Found() == before && !r.d.Absent() {
		r.d.Reject("invalid", "be "+r.rule(s, p.types))
	}
}

// onlyRequire reports whether each schema has the keyword "required" and no other.
func onlyRequire(list ...*jsonschema.Schema) bool {
	return !anyOf(list, func(s *jsonschema.Schema) bool { return s == nil || len(s.Rules) != 1 || !s.Has("required") })
}

// checkKeys applies the rules of s that say which keys require or exclude others.
func (r *reader) checkKeys(p *place, s *jsonschema.Schema, members map[string]any, sound bool) {
	require := func(names []string, code, why string) {
		for _, name := range names {
			if _, sent := members[name]; !sent && !p.requires(name) {
				describing := slices.DeleteFunc(slices.Clone(p.possible), func(s *jsonschema.Schema) bool { return s.Property(name) == nil })
				member := r.place(jsonschema.Property(name, describing...), nil)
				r.d.RejectKey(name, code, "missing; "+why+", it must be "+r.describe(member, member.types))
			}
		}
	}
	for _, d := range s.Dependencies() {
		if _, sent := members[d.Key]; sent {
			require(d.Required, "dependentRequired", "since "+quoted(d.Key)+" is given")
		}
	}
	unknown := func(name string) bool { value, sent := members[name]; return sent && value == nil && !sound }
	if cond, then := s.Sub("if"), s.Sub("then"); cond != nil && then != nil &&
		!slices.ContainsFunc(jsonschema.PropertyNames(cond), unknown) && r.valid(cond, members) {
		require(then.Required(), "required", r.condition(cond))
	}
	if not := s.Sub("not"); onlyRequire(not) && r.valid(not, members) {
		r.d.Reject("not", "not have "+join(not.Required(), quoted, " together with "))
	}
	for key := range members {
		if names := s.Sub("propertyNames"); !r.valid(names, key) {
			r.d.RejectKey(key, "propertyNames", "bad key: must be "+r.rule(names, jsonschema.String))
		}
	}
}

// condition describes the schema of an "if" that matched, as in: when "kind" is "card".
func (r *reader) condition(s *jsonschema.Schema) string {
	var parts []string
	for _, property := range s.Subs("properties") {
		if member := r.place(schemas{property}, nil); member.values() != nil && !r.secrets[property.Key] {
			parts = append(parts, quoted(property.Key)+" is "+r.wanted(member, member.types))
		}
	}
	if parts == nil {
		return "given the other values"
	}
	return "when " + strings.Join(parts, " and ")
}

// checkSubschemas applies the keywords of s that hold another schema for the same value, or for some item.
func (r *reader) checkSubschemas(s *jsonschema.Schema, value any) {
	members, isObject := value.(map[string]any)
	var applied schemas
	if !r.valid(s.Sub("if"), value) {
		applied = s.Subs("else")
	} else if s.Has("if") && (!isObject || !onlyRequire(s.Sub("then"))) {
		applied = s.Subs("then")
	}
	for _, d := range s.Dependencies() {
		if _, sent := members[d.Key]; sent {
			applied = append(applied, d.Schema)
		}
	}
	for _, other := range applied {
		if !r.valid(other, value) {
			r.reread(r.place(schemas{other}, nil), other, value)
		}
	}
	if not := s.Sub("not"); not != nil && (!isObject || !onlyRequire(not)) && r.valid(not, value) {
		r.d.Reject("not", "not be "+r.rule(not, jsonschema.Any))
	}
	if items, ok := value.([]any); ok && s.Has("contains") {
		wanted, least := s.Sub("contains"), 1
		if s.Has("minContains") {
			least = count(s.Rules["minContains"])
		}
		found := len(slices.DeleteFunc(slices.Clone(items), func(item any) bool { return !r.valid(wanted, item) }))
		if most := count(s.Rules["maxContains"]); found < least {
			r.d.Reject("contains", fmt.Sprintf("have at least %d of its items be %s", least, r.rule(wanted, jsonschema.Any)))
		} else if s.Has("maxContains") && found > most {
			r.d.Reject("maxContains", fmt.Sprintf("have at most %d of its items be %s", most, r.rule(wanted, jsonschema.Any)))
		}
	}
}

func (r *reader) checkUnion(p *place, u union, value any) {
	matches := len(slices.DeleteFunc(slices.Clone(u.branches), func(s *jsonschema.Schema) bool { return !r.valid(s, value) }))
	switch members, isObject := value.(map[string]any); {
	case matches == 1 || matches > 1 && u.keyword == "anyOf":
	case isObject && onlyRequire(u.branches...):
		amount := map[string]string{"anyOf": "at least", "oneOf": "exactly"}[u.keyword]
		keys := func(s *jsonschema.Schema) string { return join(s.Required(), quoted, " and ") }
		r.d.Reject(u.keyword, fmt.Sprintf("have %s one of: %s", amount, join(u.branches, keys, ", or ")))
	case matches > 1:
		r.d.Reject(u.keyword, fmt.Sprintf("fit only one of these, not %d: %s", matches, join(u.branches, r.alternative, ", or ")))
	case !isObject || !r.explainTag(p, u, members) && !r.explainNearest(p, u, members):
		r.d.Reject(u.keyword, "be "+join(u.branches, r.alternative, ", or "))
	}
}

// alternative describes a union's branch in full, since the value may have the right type for several.
func (r *reader) alternative(s *jsonschema.Schema) string {
	described := []string{"type", "enum", "const", "format", "pattern", "minimum", "maximum", "$ref"}
	p := r.place(schemas{s}, nil)
	for _, part := range slices.Backward(p.certain) {
		for keyword := range part.Rules {
			if !slices.Contains(described, keyword) {
				return r.rule(part, p.types)
			}
		}
	}
	return r.describe(p, p.types)
}

// objectBranches returns the places of a union's branches that take an object.
func (r *reader) objectBranches(p *place, u union) (branches []*place) {
	for _, s := range u.branches {
		if b := r.branch(p, s); b.types&jsonschema.Object != 0 {
			branches = append(branches, b)
		}
	}
	return branches
}

// tagValues returns the strings that the branches allow for a property, or nil
// unless every branch requires that property and lists its values.
func (r *reader) tagValues(branches []*place, name string) (texts []string) {
	for _, b := range branches {
		tag := r.member(b, name)
		if tag.values() == nil || !b.requires(name) || tag.types != jsonschema.String {
			return nil
		}
		for _, v := range tag.values() {
			if !slices.Contains(texts, v.Text) {
				texts = append(texts, v.Text)
			}
		}
	}
	return texts
}

// explainTag reports the property that selects a union's branch, if it is missing or selects none.
func (r *reader) explainTag(p *place, u union, members map[string]any) bool {
	const maxShown = 80
	for _, name := range p.names {
		value, sent := members[name]
		text, _ := value.(string)
		texts := r.tagValues(r.objectBranches(p, u), name)
		switch rule := "must be one of " + join(texts, quoted, ", "); {
		case texts == nil || slices.Contains(texts, text):
			continue
		case !sent:
			r.d.RejectKey(name, "required", "missing; "+rule)
		case r.d.Hides() || text == "" || len(text) > maxShown:
			r.d.RejectKey(name, "enum", rule)
		default:
			r.d.RejectKey(name, "enum", rule+"; got "+quoted(text)+suggest.Clause(text, texts))
		}
		return true
	}
	return false
}

// explainNearest gives the problems of the only branch whose required keys are all there.
func (r *reader) explainNearest(p *place, u union, members map[string]any) bool {
	near := slices.DeleteFunc(r.objectBranches(p, u), func(b *place) bool {
		return slices.ContainsFunc(b.names, func(name string) bool { _, sent := members[name]; return !sent && b.requires(name) })
	})
	if len(near) == 1 {
		r.reread(near[0], near[0].chosen[len(p.chosen)], members)
	}
	return len(near) == 1
}

// explainRest reports the keyword of s that failed, when no other check has found a problem.
func (r *reader) explainRest(p *place, s *jsonschema.Schema, reasons []validator.Reason) {
	before := r.d.Found()
	for _, reason := range reasons {
		if keys := jsonschema.Split(reason.Pointer); len(keys) == 1 && reason.Keyword == "unevaluatedProperties" && isFalse(s.Sub(reason.Keyword)) {
			r.d.RejectKey(keys[0], "unknown", "does not go with the other values; leave it out")
		}
	}
	switch keyword := reasons[0].Keyword; {
	case r.d.Found() > before:
	case reasons[0].Pointer == "" && (keyword == "enum" || keyword == "const"):
		r.d.Reject(keyword, "be "+r.wanted(r.place(schemas{s}, nil), p.types))
	default:
		r.d.Reject(keyword, "be "+r.rule(s, p.types))
	}
}
