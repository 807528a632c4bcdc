package model

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// Default is a default that only the user's code can finish checking.
type Default struct {
	// Path holds the keys that lead to the field. A list's item or a map's value has the key "".
	Path []string
	// Arguments is JSON that reaches the field's struct, and leaves the field out.
	Arguments string
}

// UncheckedDefaults returns the defaults in v that a Validate method or an unmarshaler may
// refuse. Both v and its hand-written schema may be nil.
func UncheckedDefaults(v *Value, file *InputFile) []Default {
	if v == nil {
		return nil
	}
	w := defaultsWalk{inFile: map[string]bool{}, seen: map[*Def]bool{}}
	if file != nil {
		for _, s := range jsonschema.Reachable(jsonschema.Read(file.Tree)) {
			for _, property := range s.Subs("properties") {
				if !jsonschema.First("default", jsonschema.Possible(property)...).Missing() {
					w.inFile[property.Key] = true
				}
			}
		}
	}
	w.value(v, nil, "", "")
	return w.found
}

type defaultsWalk struct {
	inFile map[string]bool // the keys to which a hand-written schema gives a default, in any object
	seen   map[*Def]bool
	found  []Default
}

// value visits v, which stands between the JSON texts before and after.
func (w *defaultsWalk) value(v *Value, path []string, before, after string) {
	switch shape := v.Inner().Shape.(type) {
	case List:
		w.value(shape.Elem, append(slices.Clip(path), ""), before+"[", "]"+after)
	case Map:
		w.value(shape.Elem, append(slices.Clip(path), ""), before+`{"":`, "}"+after)
	case Union:
		for _, variant := range shape.Variants {
			w.value(variant.Value, path, before, after)
		}
	case Object:
		w.fields(shape.Fields, path, before, after)
	case *Def:
		if w.seen[shape] {
			return
		}
		w.seen[shape] = len(w.inFile) == 0 || shape.Recursive // a file may give each use of a type its own defaults
		w.value(shape.Body, path, before, after)
		if hidden := shape.HiddenDefaults(); hidden != nil {
			w.fields(append(tagOf(shape.Body), hidden.Fields()...), path, before, after)
		}
	}
}

func tagOf(body *Value) []*Field {
	return slices.DeleteFunc(slices.Clone(body.Fields()), func(f *Field) bool { return !f.Tag })
}

func (w *defaultsWalk) fields(fields []*Field, path []string, before, after string) {
	opening, comma := before+"{", ""
	for _, f := range fields {
		key, to := jsonschema.NewString(f.Name).JSON()+":", append(slices.Clip(path), f.Name)
		if f.Tag { // it comes first
			opening, comma = opening+key+string(f.Value.Rules.Enum[0]), ","
			continue
		}
		if (w.inFile[f.Name] || f.Value.Inner().Rules.Default != nil) && f.Value.runsUserCode(map[*Def]bool{}) {
			w.found = append(w.found, Default{to, opening + "}" + after})
		}
		w.value(f.Value, to, opening+comma+key, "}"+after)
	}
}

// runsUserCode reports whether reading v may call a Validate method, or a parser that can refuse what the schema allows.
func (v *Value) runsUserCode(seen map[*Def]bool) bool {
	var inner []*Value
	switch shape := v.Shape.(type) {
	case Scalar:
		if slices.Contains([]string{"Text", "JSON", "SQL", "URL", "Duration"}, shape.Codec) {
			return true
		}
	case Pointer:
		inner = append(inner, shape.Elem)
	case Wrapper:
		inner = append(inner, shape.Elem)
	case Nullable:
		inner = append(inner, shape.Elem)
	case List:
		inner = append(inner, shape.Elem)
	case Map:
		inner = append(inner, shape.Key, shape.Elem)
	case Union:
		for _, variant := range shape.Variants {
			inner = append(inner, variant.Value)
		}
	case Object:
		for _, f := range shape.Fields {
			inner = append(inner, f.Value)
		}
	case *Def:
		if !seen[shape] {
			seen[shape], inner = true, append(inner, shape.Body)
		}
	}
	return v.Validators != nil || slices.ContainsFunc(inner, func(v *Value) bool { return v.runsUserCode(seen) })
}
