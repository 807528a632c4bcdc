package model

import (
	"cmp"
	"go/token"
	"go/types"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
)

// The import paths of packages whose types get special treatment.
const (
	RuntimePath = "github.com/mcpgen/mcpgen/runtime"
	SDKPath     = "github.com/modelcontextprotocol/go-sdk/mcp"

	pgtype    = "github.com/jackc/pgx/v5/pgtype."
	metav1    = "k8s.io/apimachinery/pkg/apis/meta/v1."
	gorm      = "gorm.io/gorm."
	datatypes = "gorm.io/datatypes."
	oapiTypes = "github.com/oapi-codegen/runtime/types."
	jxRaw     = "github.com/go-faster/jx.Raw"
	strfmt    = "github.com/go-openapi/strfmt."
)

// known describes a library's type whose JSON is a single value.
type known struct {
	Scalar
	keywords string
	nonZero  string // for validate:"required": a pattern that excludes the zero value
}

func knownString(codec, keywords, nonZero string) known {
	return known{Scalar{Codec: codec, Kind: annotations.String}, keywords, nonZero}
}

func knownJSON(codec string, kind annotations.Kinds) known {
	return known{Scalar: Scalar{Codec: codec, Kind: kind}}
}

const (
	clock        = `[0-9]{2,6}:[0-5][0-9]:[0-5][0-9](\.[0-9]{1,6})?`
	durationUnit = `(ns|us|µs|μs|ms|s|m|h)`
)

var (
	knownTime = knownString("Time", "format=date-time", "^0{0,2}[1-9]")
	knownUUID = knownString("Text", "format=uuid", "[1-9A-Fa-f]")
	knownDate = knownString("Text", "format=date", "")

	knownScalars = map[string]known{
		"time.Time": knownTime,
		"time.Duration": knownString("Duration",
			`pattern=^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)`+durationUnit+`)+)$,example=1h30m`, ""),
		"net/url.URL":                           knownString("URL", "format=uri", ""),
		"encoding/json.RawMessage":              knownJSON("Raw", annotations.Any),
		"encoding/json/jsontext.Value":          knownJSON("Raw", annotations.Any),
		"encoding/json.Number":                  knownJSON("Number", annotations.Number),
		"math/big.Int":                          knownJSON("JSON", annotations.Integer),
		"math/big.Float":                        knownString("Text", `pattern=^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?$,maxLength=1000,example=1.5`, ""),
		"math/big.Rat":                          knownString("Text", `pattern=^-?(0|[1-9][0-9]*)(\.[0-9]+|/[1-9][0-9]*)?$,maxLength=1000,example=1/3`, ""),
		"net/netip.Addr":                        knownString("Text", "example=192.0.2.1", ""),
		"net/netip.Prefix":                      knownString("Text", "example=192.0.2.0/24", ""),
		"log/slog.Level":                        knownString("Text", "example=INFO", ""),
		RuntimePath + ".Date":                   knownDate,
		"cloud.google.com/go/civil.Date":        knownDate,
		"uuid.UUID":                             knownUUID,
		"github.com/google/uuid.UUID":           knownUUID,
		"github.com/gofrs/uuid.UUID":            knownUUID,
		"github.com/gofrs/uuid/v5.UUID":         knownUUID,
		"github.com/shopspring/decimal.Decimal": knownString("Text", `pattern=^-?[0-9]+(\.[0-9]+)?$,maxLength=1000,example=19.99`, ""),

		pgtype + "Date":     knownString("JSON", "format=date", ""),
		pgtype + "UUID":     knownString("JSON", "format=uuid", ""),
		pgtype + "Numeric":  knownJSON("JSON", annotations.Number),
		pgtype + "Time":     knownString("SQL", `pattern=^([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,6})?$,example=09:30:00`, ""),
		pgtype + "Interval": knownString("SQL", `pattern=^(-?[0-9]{1,6} years? )?(-?[0-9]{1,6} mons? )?(-?[0-9]{1,6} days? )?-?`+clock+`$,example=1 mon 2 day 03:00:00`, ""),

		datatypes + "Date":    knownTime,                                                                                                   // as its own marshalers have it
		datatypes + "Time":    knownString("JSON", `pattern=^([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{9})?$,example=09:30:00`, ""), // it misreads a shorter fraction
		datatypes + "JSON":    knownJSON("Raw", annotations.Any),
		datatypes + "URL":     knownString("URL", "format=uri", ""),
		datatypes + "UUID":    knownString("UUID", knownUUID.keywords, knownUUID.nonZero),
		datatypes + "BinUUID": knownString("UUID", knownUUID.keywords, knownUUID.nonZero),

		oapiTypes + "Date":     knownString("JSON", "format=date", ""), // older versions have the MarshalText of the time inside
		oapiTypes + "Duration": knownString("JSON", "format=duration", ""),
		oapiTypes + "Email":    knownString("String", "format=email", ""), // its marshaler fails on an empty one
		jxRaw:                  knownJSON("Raw", annotations.Any),

		strfmt + "Date":     knownString("JSON", "format=date", ""),
		strfmt + "DateTime": knownString("JSON", "example=2026-01-02T15:04:05Z", ""), // a program may set its layout, so it has no format

		metav1 + "FieldsV1":                               knownJSON("JSON", annotations.Object),
		"k8s.io/apimachinery/pkg/runtime.RawExtension":    knownJSON("JSON", annotations.Any),
		"k8s.io/apimachinery/pkg/util/intstr.IntOrString": knownJSON("JSON", annotations.Any),
		"k8s.io/apimachinery/pkg/api/resource.Quantity": knownString("JSON",
			`pattern=^[-+]?[0-9]{1,30}(\.[0-9]{1,30})?([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,2})?$,example=500Mi`, ""),
	}

	// knownWrappers holds the wrappers that [isSQLNull] does not recognise.
	knownWrappers = map[string]Wrapper{
		"github.com/google/uuid.NullUUID":              {Field: "UUID", Presence: ValidFlag},
		"github.com/gofrs/uuid.NullUUID":               {Field: "UUID", Presence: ValidFlag},
		"github.com/gofrs/uuid/v5.NullUUID":            {Field: "UUID", Presence: ValidFlag},
		"github.com/shopspring/decimal.NullDecimal":    {Field: "Decimal", Presence: ValidFlag},
		"github.com/google/go-github/github.Timestamp": {Field: "Time"},

		pgtype + "Text":        {Field: "String", Presence: ValidFlag},
		pgtype + "Bool":        {Field: "Bool", Presence: ValidFlag},
		pgtype + "Int2":        {Field: "Int16", Presence: ValidFlag},
		pgtype + "Int4":        {Field: "Int32", Presence: ValidFlag},
		pgtype + "Int8":        {Field: "Int64", Presence: ValidFlag},
		pgtype + "Uint32":      {Field: "Uint32", Presence: ValidFlag},
		pgtype + "Uint64":      {Field: "Uint64", Presence: ValidFlag},
		pgtype + "Float4":      {Field: "Float32", Presence: ValidFlag},
		pgtype + "Float8":      {Field: "Float64", Presence: ValidFlag},
		pgtype + "Timestamp":   {Field: "Time", Presence: ValidFlag, Finite: true},
		pgtype + "Timestamptz": {Field: "Time", Presence: ValidFlag, Finite: true},
		pgtype + "Date":        {Presence: ValidFlag},
		pgtype + "UUID":        {Presence: ValidFlag},
		pgtype + "Numeric":     {Presence: ValidFlag},
		pgtype + "Time":        {Presence: ValidFlag},
		pgtype + "Interval":    {Presence: ValidFlag},

		gorm + "DeletedAt":     {Field: "Time", Presence: ValidFlag},
		datatypes + "JSONType": {Field: "data"},

		metav1 + "Time":      {Field: "Time", Presence: ZeroIsAbsent},
		metav1 + "MicroTime": {Field: "Time", Presence: ZeroIsAbsent},
		metav1 + "Duration":  {Field: "Duration"},
	}

	knownNullables = map[string]NullForm{
		RuntimePath + ".Nullable":                   PresentAndNull,
		"github.com/oapi-codegen/nullable.Nullable": KeyedByPresence,
	}
	ogenNullables = map[string]NullForm{"OptNil": SetAndNull, "Nil": NullAlone}
)

// tableKey returns the key of t in the tables above. It is the qualified name
// without go-github's major version, which changes monthly, and with oapi-codegen's present path.
func tableKey(t types.Type) string {
	const github = "github.com/google/go-github/"
	name := qualifiedName(t)
	if rest, ok := strings.CutPrefix(name, github+"v"); ok {
		_, rest, _ = strings.Cut(rest, "/")
		return github + rest
	}
	return strings.Replace(name, "github.com/deepmap/oapi-codegen/pkg/types.", oapiTypes, 1)
}

func isWellKnown(t types.Type) bool {
	_, scalar := knownScalars[tableKey(t)]
	_, wrapper := knownWrappers[tableKey(t)]
	return scalar || wrapper || isProtoKnown(t) || knownNullables[tableKey(t)] != 0
}

// nullForm returns 0 unless t tells null from a value.
func (b *builder) nullForm(t types.Type) NullForm {
	return cmp.Or(knownNullables[tableKey(t)], ogenNullables[b.ogenWrapper(t)])
}

// inferred parses keywords that mcpgen itself supplies.
func (b *builder) inferred(text string) annotations.Keywords {
	return annotations.ParseKeywords(text, token.Position{}, b.diags)
}

// resolveSpecial resolves a type whose JSON does not follow from its underlying type.
// It reports false for any other type.
func (r *resolver) resolveSpecial(v *Value, at site) bool {
	if r.resolveProto(v, at) {
		return true
	}
	if w, ok := r.wrapper(v.Go); ok {
		r.wrap(v, w, at)
		return true
	}
	if form := r.nullForm(v.Go); form != 0 {
		at.validate = throughPointer(at.validate)
		elem := r.value(elemOf(v.Go), at)
		r.ogenDate(v.Go, elem, at)
		v.Shape = Nullable{elem, form}
		return true
	}
	return r.resolveWellKnown(v, at) || r.resolveMarshaled(v, at)
}

func (r *resolver) resolveWellKnown(v *Value, at site) bool {
	k, ok := knownScalars[tableKey(v.Go)]
	if !ok {
		k, ok = ogenScalars[r.ogenBase(v.Go)]
	}
	if !ok && strings.HasPrefix(qualifiedName(v.Go), strfmt) && r.marshaler(v.Go) == "JSON" {
		k, ok = knownString("JSON", "", ""), true // every format of go-swagger is a string
	}
	if ok {
		r.knownScalar(v, k, at)
	}
	return ok
}

func (r *resolver) knownScalar(v *Value, k known, at site) {
	own := r.inferred(k.keywords)
	if given, ok := at.keywords.Get("format"); ok && own.Has("format") && given.Text != own.Text("format") {
		r.errorf(at.atKeyword(given), diag.Keyword, "%s always has format=%s; remove %s, or use a type that suits it, such as runtime.Date or string",
			r.typeName(v.Go), own.Text("format"), given)
	}
	at.keywords = at.keywords.Over(own)
	k.Quoted = at.quoted && k.Codec == "Number"
	r.scalar(v, at, k.Scalar)
}

func (r *resolver) wrapper(t types.Type) (Wrapper, bool) {
	if w, ok := knownWrappers[tableKey(t)]; ok {
		return w, true
	}
	st, ok := t.Underlying().(*types.Struct)
	if !ok || isWellKnown(t) {
		return Wrapper{}, false
	}
	if isSQLNull(t, st) && r.marshaler(t) == "" {
		return Wrapper{Field: st.Field(0).Name(), Presence: ValidFlag}, true
	}
	if r.ogenWrapper(t) == "Opt" {
		return Wrapper{Field: "Value", Presence: SetFlag}, true
	}
	// A struct that only embeds a well-known type, and overrides no marshaler, has that type's JSON.
	if st.NumFields() == 1 && st.Field(0).Embedded() && isWellKnown(st.Field(0).Type()) && !r.declaresMarshaler(t) {
		return Wrapper{Field: st.Field(0).Name()}, true
	}
	return Wrapper{}, false
}

// isSQLNull recognises database/sql's Null types, and the similar ones that sqlc generates.
func isSQLNull(t types.Type, st *types.Struct) bool {
	scan, _ := method(t, "Scan")
	return scan != nil && strings.Contains(qualifiedName(t), ".Null") &&
		st.NumFields() == 2 && st.Field(0).Exported() && st.Field(1).Name() == "Valid"
}

func (r *resolver) wrap(v *Value, w Wrapper, at site) {
	if w.Field == "" {
		w.Elem = &Value{Go: v.Go, Pos: at.pos}
		r.resolveWellKnown(w.Elem, at)
	} else {
		w.Elem = r.value(fieldType(v.Go, w.Field), at)
		r.ogenDate(v.Go, w.Elem, at)
	}
	if tableKey(v.Go) == pgtype+"Timestamp" && r.input {
		w.Elem.Shape = Scalar{Codec: "UTC", Kind: annotations.String} // pgx would drop the zone
	}
	v.Shape = w
}

func fieldType(t types.Type, name string) types.Type {
	var pkg *types.Package // for a field that is not exported
	if named, ok := types.Unalias(t).(*types.Named); ok {
		pkg = named.Obj().Pkg()
	}
	field, _, _ := types.LookupFieldOrMethod(t, true, pkg, name)
	return field.Type()
}

// MayBreakFormat reports whether v has a format that its Go type does not ensure.
func (v *Value) MayBreakFormat() bool {
	if s, _ := v.Shape.(Scalar); s.Kind != annotations.String || !v.Rules.Keywords.Has("format") {
		return false
	}
	_, holdsAnyText := v.Go.Underlying().(*types.Basic)
	return holdsAnyText || !isWellKnown(v.Go)
}
