package model

import (
	"cmp"
	"go/types"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/formats"
	"github.com/mcpgen/mcpgen/internal/suggest"
)

// quotedKeywords holds the keywords that describe a value of each kind when JSON holds it in a string.
var quotedKeywords = map[annotations.Kinds]string{
	annotations.Integer: `pattern=^(0|-?[1-9][0-9]*)$,example=42`,
	annotations.Number:  `pattern=^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$,example=0.5`,
	annotations.Boolean: `enum=true,enum=false`,
	annotations.String:  `pattern=^"([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"$,example="text"`,
}

func (r *resolver) scalar(v *Value, at site, s Scalar) {
	if declared := annotations.KindNames[at.keywords.Text("type")]; declared != 0 && !s.Quoted {
		narrows := s.Kind == annotations.Any || s.Codec == "Number" && declared == annotations.Integer
		if narrows && declared != s.Kind {
			s.Kind, s.Declared = declared, true
		}
	}
	v.Shape = s
	inherent := integerRange(v)
	if s.Quoted {
		for _, k := range at.keywords {
			if k.Suits != annotations.All && k.Name != "enum" {
				r.errorf(at.atKeyword(k), diag.Keyword, "%s cannot be published for a value that JSON holds inside a string; enforce it in a Validate method instead", k.Name)
			}
		}
		at.keywords, _ = at.keywords.Split(func(k annotations.Keyword) bool { return k.Suits == annotations.All || k.Name == "enum" })
		own := quotedKeywords[s.Kind]
		if strings.HasPrefix(inherent, "minimum=0") {
			own = strings.Replace(own, "-?", "", 1)
		}
		at.keywords, inherent = at.keywords.Over(r.inferred(own)), ""
	}
	r.rules(v, at, inherent)
}

// rules sets v.Rules from the site's keywords. The value's Shape must be set.
// inherent holds the bounds of the Go type itself, which a tag can only narrow.
func (r *resolver) rules(v *Value, at site, inherent string) {
	if d, ok := annotations.Union.Get(at.directives); ok && !isUnion(v) {
		r.diags.Addf(d.Pos, diag.Directive, "%s is not an interface; put //mcp:union on the interface that the variants implement", r.typeName(v.Go))
	}
	before := r.diags.Errors()
	defer func() { v.broken = r.diags.Errors() > before }()
	keywords := r.dropUnsuited(v, at)
	keywords = r.tighten(keywords, r.inferred(inherent), at)
	keywords = r.applyValidate(v, keywords, at)

	v.Rules.Description = cmp.Or(keywords.Text("description"), at.doc)
	r.enum(v, keywords, at)
	r.flagUnmarkedEnum(v, keywords, at)
	r.literals(v, keywords, at)
	keywords = r.checkBounds(v, keywords, at)
	if k, ok := keywords.Get("format"); ok && formats.Lookup(k.Text) == nil {
		v.deferFinding(at.atKeyword(k).pos, diag.UnknownFormat, "%s is published but not enforced%s", k, cmp.Or(suggest.Clause(k.Text, formats.Names()), "; add a pattern or a Validate method if it must hold"))
	}

	v.Rules.Keywords, _ = keywords.Split(func(k annotations.Keyword) bool {
		return k.CopyTo == annotations.AllSchemas || k.CopyTo == annotations.InputSchemas && r.input
	})
	if !r.input {
		v.Rules.Default, v.Rules.Examples = nil, nil
	}
	if k, _ := v.Rules.Keywords.Get("nullable"); k.Text == "true" {
		v.deferFinding(k.Pos, diag.Nullable, "some hosts mishandle a value that may be null; remove nullable, since an optional field can be left out")
	}
}

// dropUnsuited reports and drops the keywords that do not suit v.
func (r *resolver) dropUnsuited(v *Value, at site) (kept annotations.Keywords) {
	kind := v.Kind()
	for _, k := range at.keywords {
		switch {
		case k.Name == "name":
			r.errorf(at.atKeyword(k), diag.Keyword, "name= renames only a plain parameter; name a field in its json tag")
		case k.FieldOnly:
			r.errorf(at.atKeyword(k), diag.Keyword, "%s suits only a field; put it in the field's tag", k.Name)
		case k.Name == "type" && annotations.KindNames[k.Text] != kind && !r.hasOnlyOppositeMarshaler(v):
			r.errorf(at.atKeyword(k), diag.Keyword, "%s contradicts %s, whose JSON type is %s; remove it, or change the Go type", k, r.typeName(v.Go), kind)
		case k.Suits&kind == 0 || isUnion(v) && k.Suits != annotations.All:
			r.errorf(at.atKeyword(k), diag.Keyword, "%s does not suit %s, whose JSON type is %s; %s", k.Name, r.typeName(v.Go), kind, remedyForUnsuited(k, kind))
		default:
			kept = append(kept, k)
		}
	}
	return kept
}

// hasOnlyOppositeMarshaler reports whether type= may be meant for the other direction:
// the type has MarshalJSON or UnmarshalJSON, but not the one that r needs.
func (r *resolver) hasOnlyOppositeMarshaler(v *Value) bool {
	other := resolver{input: !r.input}
	return other.hasMarshaler(v.Go, "JSON") && !r.hasMarshaler(v.Go, "JSON")
}

func isUnion(v *Value) bool {
	def, ok := v.Shape.(*Def)
	return ok && types.IsInterface(def.Body.Go)
}

// remedyForUnsuited suggests what to do about a keyword that does not suit a kind of value.
func remedyForUnsuited(k annotations.Keyword, kind annotations.Kinds) string {
	if meant := boundKeyword(k.Bound, kind); meant != "" && meant != k.Name && !isExclusive(k) {
		return "did you mean " + meant + "?"
	}
	if kind == annotations.Any {
		return "add type=, or remove it"
	}
	return "remove it"
}

// boundKeyword returns the keyword that sets an inclusive bound on a kind of value, or "".
func boundKeyword(end annotations.Bound, kind annotations.Kinds) string {
	for _, spec := range annotations.KeywordSpecs {
		if end != 0 && spec.Bound == end && spec.Suits&kind != 0 {
			return spec.Name // the table has the exclusive bounds after the inclusive ones
		}
	}
	return ""
}
