package emit

import (
	"strings"

	"github.com/dave/jennifer/jen"
	"github.com/go-faster/jx"

	"github.com/mcpgen/mcpgen/generator/internal/model"
)

// schemaConstant declares the schema of v, once for all uses of its type.
func (f *file) schemaConstant(v *model.Value, name string) *jen.Statement {
	return f.jsonConstant(string(f.schemas[v]), name)
}

func (f *file) jsonConstant(raw, name string) *jen.Statement {
	// Two types whose schemas happen to be equal get a constant each, so that every name is true.
	key := schemaKey{name, raw}
	if f.schemaNames[key] == "" {
		f.schemaNames[key] = f.topLevel(name)
		f.constants = append(f.constants, jen.Const().Id(f.schemaNames[key]).Op("=").Op("`"+layOut(raw)+"`"))
	}
	return jen.Id(f.schemaNames[key])
}

type schemaKey struct{ name, text string }

// What a raw string cannot hold can stand only inside a JSON string, where it can be escaped.
var rawEscaper = strings.NewReplacer("`", `\u0060`, "\ufeff", `\ufeff`)

// layOut gives each property of a compact schema a line.
func layOut(schema string) string {
	var b strings.Builder
	layOutValue(&b, jx.DecodeStr(schema), 0, false)
	return rawEscaper.Replace(b.String())
}

func layOutValue(b *strings.Builder, d *jx.Decoder, indent int, linePerMember bool) {
	separator := ""
	// The schema stage has checked the JSON, so the decoder has no errors to give.
	switch d.Next() {
	case jx.Object:
		b.WriteByte('{')
		_ = d.Obj(func(d *jx.Decoder, key string) error {
			b.WriteString(separator)
			inner := indent
			if linePerMember {
				inner++
				b.WriteString("\n" + strings.Repeat("\t", inner))
			}
			var name jx.Writer
			name.Str(key)
			b.WriteString(name.String() + ":")
			layOutValue(b, d, inner, !linePerMember && (key == "properties" || key == "$defs"))
			separator = ","
			return nil
		})
		if linePerMember && separator != "" {
			b.WriteString("\n" + strings.Repeat("\t", indent))
		}
		b.WriteByte('}')
	case jx.Array:
		b.WriteByte('[')
		_ = d.Arr(func(d *jx.Decoder) error {
			b.WriteString(separator)
			layOutValue(b, d, indent, false)
			separator = ","
			return nil
		})
		b.WriteByte(']')
	default:
		raw, _ := d.Raw()
		b.Write(raw)
	}
}
