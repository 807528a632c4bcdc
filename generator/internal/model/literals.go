package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// quote encodes a string exactly as the codec does, since it compares enum values byte by byte.
func quote(s string) json.RawMessage {
	var w jx.Writer
	w.Str(string([]rune(s)))
	return w.Buf
}

func isJSONArray(text string) bool { return strings.HasPrefix(text, "[") && json.Valid([]byte(text)) }

// literal turns a keyword's text into JSON of v's kind.
func literal(v *Value, text string) (json.RawMessage, error) {
	switch v = v.Inner(); v.Kind() {
	case annotations.String:
		if s, _ := v.Shape.(Scalar); s.Quoted && s.Codec == "Int" {
			if _, err := number(unquoted(v, s), text); err != nil {
				return nil, err
			}
		}
		return quote(text), nil
	case annotations.Integer, annotations.Number:
		return number(v, text)
	case annotations.Boolean:
		if text != "true" && text != "false" {
			return nil, errors.New("write true or false")
		}
	}
	var compact bytes.Buffer
	switch {
	case json.Compact(&compact, []byte(text)) == nil:
		return compact.Bytes(), nil
	case v.Kind() == annotations.Any:
		return quote(text), nil
	}
	return nil, errors.New("write it as JSON")
}

// unquoted returns a scalar as it would be without the json tag's string option.
func unquoted(v *Value, s Scalar) *Value {
	s.Quoted = false
	return &Value{Go: v.Go, Shape: s}
}

// number encodes a number exactly as the codec would for a value of v's type.
func number(v *Value, text string) (json.RawMessage, error) {
	if !annotations.IsNumber(text) {
		return nil, errors.New("write a number")
	}
	n := rat(text)
	if v.Kind() == annotations.Integer {
		low, high, bits := goRange(v)
		if !n.IsInt() {
			return nil, errors.New("write a whole number")
		} else if bits > 0 && (n.Cmp(low) < 0 || n.Cmp(high) > 0) {
			return nil, fmt.Errorf("keep it from %s to %s", low.RatString(), high.RatString())
		}
		return json.RawMessage(n.RatString()), nil
	}
	b, ok := v.Go.Underlying().(*types.Basic)
	if !ok || b.Info()&types.IsFloat == 0 {
		return json.RawMessage(text), nil
	}
	size := map[types.BasicKind]int{types.Float32: 32, types.Float64: 64}[b.Kind()]
	f, err := strconv.ParseFloat(text, size)
	if err != nil {
		return nil, fmt.Errorf("keep it within the range of %s", b)
	}
	var w jx.Writer
	w.Float(f, size)
	return w.Buf, nil
}

func (r *resolver) literal(v *Value, k annotations.Keyword, at site) json.RawMessage {
	raw, err := literal(v, k.Text)
	if err != nil {
		r.errorf(at.atKeyword(k), diag.BadDefault, "%s is not a valid %s; %v", k, r.typeName(v.Go), err)
	}
	return raw
}

// literals sets the examples and the default.
func (r *resolver) literals(v *Value, keywords annotations.Keywords, at site) {
	examples, _ := keywords.Take("example")
	for _, k := range examples {
		if k.Pos.IsValid() || v.Rules.Enum == nil {
			v.Rules.Examples = append(v.Rules.Examples, Literal{r.literal(v, k, at), k})
		}
	}
	defaults, _ := keywords.Take("default")
	list, isList := v.Shape.(List)
	switch {
	case defaults == nil:
	case isList && (len(defaults) > 1 || !isJSONArray(defaults[0].Text)):
		var items [][]byte
		for _, k := range defaults {
			items = append(items, r.literal(list.Elem, k, at))
		}
		v.Rules.Default = &Literal{fmt.Appendf(nil, "[%s]", bytes.Join(items, []byte(","))), defaults[0]}
	case len(defaults) > 1:
		r.errorf(at.atKeyword(defaults[1]), diag.Keyword, "default is given twice; keep one")
	default:
		v.Rules.Default = &Literal{r.literal(v, defaults[0], at), defaults[0]}
	}
}

// enumValue is one allowed value, with the doc comment of its constant.
type enumValue struct {
	json json.RawMessage
	doc  string
}

func hasValue(values []enumValue, raw json.RawMessage) bool {
	return slices.ContainsFunc(values, func(e enumValue) bool { return bytes.Equal(e.json, raw) })
}

// enum sets the allowed values: the type's constants, narrowed by the enum keywords.
func (r *resolver) enum(v *Value, keywords annotations.Keywords, at site) {
	var values []enumValue
	directive, isEnum := annotations.Enum.Get(at.directives)
	if isEnum = isEnum || r.isGeneratedEnum(v); isEnum {
		values = r.constants(v, directive.Directive)
	}
	s, _ := v.Shape.(Scalar)
	if s.Codec == "ProtoEnum" {
		values, isEnum = r.protoEnumValues(v.Go, at), true
	}
	// These types may be written differently from the tag, such as 1h0m0s for 1h, so results get no enum.
	mayDiffer := !r.input && (slices.Contains([]string{"Duration", "Time", "Number"}, s.Codec) || strings.HasPrefix(s.Codec, "Proto"))
	if listed, _ := keywords.Take("enum"); listed != nil && !mayDiffer {
		var chosen []enumValue
		for _, k := range listed {
			raw := r.literal(v, k, at)
			switch {
			case len(listed) == 1 && strings.ContainsAny(k.Text, ",|"):
				r.errorf(at.atKeyword(k), diag.Keyword, "%s allows just that one value; write enum=a,enum=b", k)
			case values != nil && !hasValue(values, raw):
				r.errorf(at.atKeyword(k), diag.Keyword, "%s is not one of the constants of %s; remove it, or declare it", k, r.typeName(v.Go))
			case !hasValue(chosen, raw):
				chosen = append(chosen, enumValue{json: raw})
			}
		}
		if isEnum {
			values = slices.DeleteFunc(values, func(e enumValue) bool { return !hasValue(chosen, e.json) })
		} else {
			values = chosen
		}
	}
	lines := []string{v.Rules.Description}
	for _, e := range values {
		v.Rules.Enum = append(v.Rules.Enum, e.json)
		if e.doc != "" {
			lines = append(lines, fmt.Sprintf("- %s: %s", e.json, strings.Join(strings.Fields(e.doc), " ")))
		}
	}
	v.Rules.Description = strings.TrimSpace(strings.Join(lines, "\n"))
}

// constants returns the values of a type that has //mcp:enum.
func (r *resolver) constants(v *Value, directive annotations.Directive) (values []enumValue) {
	s, _ := v.Shape.(Scalar)
	named, _ := types.Unalias(v.Go).(*types.Named)
	if named == nil || !slices.Contains([]string{"String", "Int", "Float"}, s.Codec) {
		r.diags.Addf(directive.Pos, diag.Directive, "%s cannot be an enum; put //mcp:enum on a named string or number type", r.typeName(v.Go))
		return nil
	}
	seen := map[string]bool{}
	constants := r.constantsOf(named, directive.Pos)
	for _, c := range constants {
		if c.Val().Kind() == constant.Unknown {
			pos := r.reader.Of(c).Pos
			r.diags.Addf(pos, diag.Source, "%s does not compile: %s; fix that first", c.Name(), cmp.Or(r.pkg.TypeError(pos), "see go build"))
			continue
		}
		var raw json.RawMessage
		if s.Kind == annotations.String {
			raw = quote(constant.StringVal(c.Val()))
		} else {
			text := c.Val().ExactString()
			if f, _ := constant.Float64Val(c.Val()); s.Kind == annotations.Number {
				text = strconv.FormatFloat(f, 'g', -1, 64)
			}
			raw, _ = number(unquoted(v, s), text)
		}
		if s.Quoted {
			raw = quote(string(raw))
		}
		doc := r.reader.Of(c).Doc
		if doc == "" && s.Kind != annotations.String {
			doc = c.Name() // a bare number tells a model nothing
		}
		if !seen[string(raw)] && !r.standsForNull(c) {
			seen[string(raw)] = true
			values = append(values, enumValue{raw, doc})
		}
	}
	switch {
	case constants != nil:
	case named.Obj().Pkg() == r.pkg.Types:
		r.diags.Addf(directive.Pos, diag.Directive, "enum %[1]s has no constants; declare each with its type, as in const Name %[1]s = …", r.typeName(v.Go))
	default:
		r.diags.Addf(directive.Pos, diag.Directive, "enum %s has no constants that its package exports; export them there, or list the values with //mcp:schema enum=…,enum=…", r.typeName(v.Go))
	}
	return values
}

// constantsOf returns the constants of a type. It scans each package only once, however many enums it has.
func (b *builder) constantsOf(t *types.Named, pos token.Position) []*types.Const {
	if !b.indexed[t.Obj().Pkg()] {
		b.indexed[t.Obj().Pkg()] = true
		for _, obj := range b.members(t.Obj().Pkg(), pos) {
			c, _ := obj.(*types.Const)
			if owner, ok := types.Unalias(obj.Type()).(*types.Named); ok && c != nil && owner.Obj().Pkg() == c.Pkg() {
				b.enums[owner.Obj()] = append(b.enums[owner.Obj()], c)
			}
		}
	}
	return b.enums[t.Obj()]
}
