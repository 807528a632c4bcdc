package model

import (
	"encoding/json"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/pattern"
)

// validateRules holds the rules of one go-playground/validator tag. Inside a
// collection, it holds only the rules that apply at that depth.
type validateRules struct {
	rules   []string
	pos     token.Position
	pointer bool // the rules are on a pointer, where "required" only means that it is not nil
}

func parseValidate(tags []string, pos token.Position) (all []validateRules) {
	for _, tag := range tags {
		rules := strings.Split(tag, ",")
		for i := range rules {
			rules[i] = strings.TrimSpace(rules[i])
		}
		all = append(all, validateRules{rules: rules, pos: pos})
	}
	return all
}

func throughPointer(tags []validateRules) []validateRules {
	tags = slices.Clone(tags)
	for i := range tags {
		tags[i].pointer = true
	}
	return tags
}

// cutRules splits each tag at a word, which is dropped.
func cutRules(tags []validateRules, word string) (before, after []validateRules) {
	for _, tag := range tags {
		if i := slices.Index(tag.rules, word); i >= 0 {
			after = append(after, validateRules{rules: tag.rules[i+1:], pos: tag.pos})
			tag.rules = tag.rules[:i]
		}
		before = append(before, tag)
	}
	return before, after
}

// dive separates a collection's rules from those of its elements.
func dive(tags []validateRules) (own, elements []validateRules) { return cutRules(tags, "dive") }

// splitKeys separates keys,…,endkeys from the rules of a map's values.
func splitKeys(tags []validateRules) (keys, values []validateRules) {
	for _, tag := range tags {
		if len(tag.rules) == 0 || tag.rules[0] != "keys" {
			values = append(values, tag)
			continue
		}
		tag.rules = tag.rules[1:]
		k, v := cutRules([]validateRules{tag}, "endkeys")
		keys, values = append(keys, k...), append(values, v...)
	}
	return keys, values
}

// omitsEmpty reports whether a rule makes the validator skip the later rules when the
// field is left out. The user must enforce the conditional ones, such as required_if.
func omitsEmpty(rule string) bool {
	return rule == "omitempty" || rule == "omitzero" || strings.HasPrefix(rule, "required_") || strings.HasPrefix(rule, "excluded_")
}

// validateAllowsAbsent reports whether the tags say that a field may be left out.
func validateAllowsAbsent(tags []validateRules) bool {
	own, _ := dive(tags)
	return slices.ContainsFunc(own, func(tag validateRules) bool { return slices.ContainsFunc(tag.rules, omitsEmpty) })
}

// validateRequires reports whether the validator would fail a field that was left out.
func validateRequires(tags []validateRules, v *Value) bool {
	_, isNullable := v.Shape.(Nullable) // the rules of the value inside apply only if there is one
	return v.Inner().rejectsZero && (tags != nil || !v.mayBeAbsent() && !isNullable)
}

// applyValidate adds what the validate and binding tags say to keywords.
func (r *resolver) applyValidate(v *Value, keywords annotations.Keywords, at site) annotations.Keywords {
	v.rejectsZero = partRejectsZero(v) && !validateAllowsAbsent(at.validate)
	for _, tag := range at.validate {
		checksZero := true // the validator checks a zero value, until a rule such as omitempty
		for _, rule := range tag.rules {
			canBeNil := tag.pointer || v.Kind()&(annotations.Array|annotations.Object|annotations.Any) != 0
			checksZero = checksZero && !omitsEmpty(rule) && (rule != "omitnil" || !canBeNil)
			switch rule {
			case "", "omitempty", "omitzero", "omitnil":
			case "required":
				v.rejectsZero = v.rejectsZero || checksZero
			default:
				more, ok := r.translate(v, rule)
				keywords = r.addRule(v, keywords, translation{rule, more, ok, tag.pos}, at)
				v.rejectsZero = v.rejectsZero || checksZero && rejectsZero(v.Kind(), more)
			}
			// Any rule at all, even dive, fails on nil.
			v.rejectsZero = v.rejectsZero || checksZero && tag.pointer
		}
		v.rejectsZero = v.rejectsZero || tag.pointer && len(tag.rules) == 0
	}
	for _, tag := range at.validate {
		if slices.Contains(tag.rules, "required") && !tag.pointer {
			keywords = r.excludeZero(v, keywords, tag.pos, at)
		}
	}
	if k, _ := keywords.Get("nullable"); k.Text == "true" && v.rejectsZero {
		r.errorf(at.atKeyword(k), diag.Impossible, "nullable would let in a zero value, which the validate rules refuse; remove it, or begin them with omitempty")
	}
	return keywords
}

// partRejectsZero reports whether the validator would fail something inside a zero struct or array.
func partRejectsZero(v *Value) bool {
	if list, _ := v.Shape.(List); list.IsArray {
		return list.Elem.Inner().rejectsZero
	}
	return slices.ContainsFunc(v.Fields(), func(f *Field) bool { return f.Required && f.Value.Inner().rejectsZero })
}

// translation is a validator's rule with the equivalent keywords. ok is false if there are none.
type translation struct {
	rule     string
	keywords annotations.Keywords
	ok       bool
	pos      token.Position
}

func (r *resolver) addRule(v *Value, keywords annotations.Keywords, t translation, at site) annotations.Keywords {
	why := "no keyword can say the rule " + strconv.Quote(t.rule) + " of " + r.typeName(v.Go)
	for _, name := range []string{"pattern", "format"} {
		if t.keywords.Has(name) && keywords.Has(name) && t.keywords.Text(name) != keywords.Text(name) {
			t.ok, why = false, "the rule "+strconv.Quote(t.rule)+" needs a "+name+", and the schema has room for one only"
		}
	}
	if !t.ok {
		v.deferFinding(t.pos, diag.ValidateTag, "%s; enforce it in a Validate() error method of the struct, and put //mcp:allow %s on the field or the struct", why, diag.ValidateTag.Name)
		return keywords
	}
	for i := range t.keywords {
		t.keywords[i].Pos = t.pos
	}
	if t.keywords.Has("enum") {
		return r.narrowEnum(keywords, t.keywords, at)
	}
	return r.tighten(keywords, t.keywords, at)
}

func (r *resolver) narrowEnum(keywords, more annotations.Keywords, at site) annotations.Keywords {
	if listed, others := keywords.Take("enum"); listed != nil {
		both, _ := more.Split(func(k annotations.Keyword) bool {
			return slices.ContainsFunc(listed, func(l annotations.Keyword) bool { return l.Text == k.Text })
		})
		if both == nil {
			r.errorf(at.atKeyword(more[0]), diag.Impossible, "oneof and enum have no value in common; keep one of them")
		}
		keywords, more = others, both
	}
	return slices.Concat(keywords, more)
}

// rejectsZero reports whether keywords refuse the zero value of a plain string, number or collection.
func rejectsZero(kind annotations.Kinds, keywords annotations.Keywords) bool {
	zero := map[annotations.Kinds]string{annotations.Integer: "0", annotations.Number: "0"}[kind]
	listed, _ := keywords.Take("enum")
	if listed != nil && !slices.ContainsFunc(listed, func(k annotations.Keyword) bool { return k.Text == zero }) {
		return true
	}
	matches, err := pattern.Compile(keywords.Text("pattern"))
	return !admitsZero(keywords) || keywords.Has("format") && kind == annotations.String || err == nil && !matches(nil)
}

// excludeZero adds the rules that refuse v's zero value, which is what "required" means to the validator.
func (r *resolver) excludeZero(v *Value, keywords annotations.Keywords, pos token.Position, at site) annotations.Keywords {
	s, _ := v.Shape.(Scalar)
	required := translation{rule: "required", ok: true, pos: pos}
	known := knownScalars[tableKey(v.Go)]
	switch u := v.Go.Underlying().(type) {
	case *types.Interface:
		required.ok = v.Kind() != annotations.Any // an any accepts null, which no keyword can refuse
	case *types.Array:
		required.ok = false
	case *types.Slice:
		if s.Codec == "Text" {
			required.keywords = r.inferred("minLength=1")
		}
	case *types.Basic:
		switch isString := u.Info()&types.IsString != 0; {
		case s.Codec == "Number", sameInGoAndJSON(v) && s.Codec != "Bool" && rejectsZero(s.Kind, keywords):
		case s.Codec == "Duration":
			v.Rules.Excluded = quote("0s") // the codec refuses its other spellings too
		case s.Quoted && s.Codec != "Float":
			v.Rules.Excluded = quote(map[string]string{"Bool": "false", "String": `""`, "Int": "0"}[s.Codec])
		case isString && s.Kind == annotations.String:
			required.keywords = r.inferred("minLength=1")
		case !sameInGoAndJSON(v):
			required.ok = false
		case s.Codec == "Bool":
			v.Rules.Excluded = json.RawMessage("false")
		case s.Codec == "Int" && keywords.Text("minimum") == "0":
			required.keywords = r.inferred("minimum=1")
		default:
			v.Rules.Excluded = json.RawMessage("0")
		}
	}
	if known.nonZero != "" {
		// This pattern replaces the type's built-in one, which can be told from the user's by having no position.
		_, keywords = keywords.Split(func(k annotations.Keyword) bool { return k.Name == "pattern" && !k.Pos.IsValid() })
		required.keywords, required.ok = r.inferred("pattern="+known.nonZero), true
	}
	return r.addRule(v, keywords, required, at)
}
