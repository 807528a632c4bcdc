package jsonschema

import "slices"

// Keyword describes a keyword that decides what is valid, or that references depend on.
type Keyword struct {
	Form Form
	// AppliesTo holds the types of value that the keyword can refuse. It is 0 for
	// a keyword such as $defs, which matters only through a reference.
	AppliesTo Type

	since draft
}

// Keywords has the keywords of all drafts. Any other key of a schema is an annotation.
var Keywords = map[string]Keyword{
	"$schema":     {anyValue, 0, draft4},
	"$id":         {anyValue, 0, draft4},
	"$anchor":     {anyValue, 0, draft2019},
	"$defs":       {SchemaMap, 0, draft2019},
	"definitions": {SchemaMap, 0, draft4},

	"$ref":          {aString, Any, draft4},
	"$recursiveRef": {anyValue, Any, draft2019},
	"$dynamicRef":   {anyValue, Any, draft2020},
	"allOf":         {SchemaList, Any, draft4},
	"anyOf":         {SchemaList, Any, draft4},
	"oneOf":         {SchemaList, Any, draft4},
	"not":           {OneSchema, Any, draft4},
	"if":            {OneSchema, Any, draft7},
	"then":          {OneSchema, Any, draft7},
	"else":          {OneSchema, Any, draft7},
	"type":          {typeList, Any, draft4},
	"enum":          {anArray, Any, draft4},
	"const":         {anyValue, Any, draft6},
	"format":        {aString, Any, draft4},

	"minimum":          {aNumber, Number, draft4},
	"maximum":          {aNumber, Number, draft4},
	"exclusiveMinimum": {aNumber, Number, draft4},
	"exclusiveMaximum": {aNumber, Number, draft4},
	"multipleOf":       {aPositiveNumber, Number, draft4},

	"minLength":       {aNumber, String, draft4},
	"maxLength":       {aNumber, String, draft4},
	"pattern":         {aString, String, draft4},
	"contentEncoding": {aString, String, draft7},

	"items":            {OneSchema, Array, draft4},
	"prefixItems":      {SchemaList, Array, draft2020},
	"additionalItems":  {OneSchema, Array, draft4},
	"unevaluatedItems": {OneSchema, Array, draft2019},
	"contains":         {OneSchema, Array, draft6},
	"minContains":      {aNumber, Array, draft2019},
	"maxContains":      {aNumber, Array, draft2019},
	"minItems":         {aNumber, Array, draft4},
	"maxItems":         {aNumber, Array, draft4},
	"uniqueItems":      {aBoolean, Array, draft4},

	"properties":            {SchemaMap, Object, draft4},
	"patternProperties":     {SchemaMap, Object, draft4},
	"additionalProperties":  {OneSchema, Object, draft4},
	"unevaluatedProperties": {OneSchema, Object, draft2019},
	"propertyNames":         {OneSchema, Object, draft6},
	"required":              {stringList, Object, draft4},
	"dependencies":          {dependencyMap, Object, draft4},
	"dependentRequired":     {anyValue, Object, draft2019},
	"dependentSchemas":      {SchemaMap, Object, draft2019},
	"minProperties":         {aNumber, Object, draft4},
	"maxProperties":         {aNumber, Object, draft4},
}

// Form is the shape that the value of a keyword must have in draft 2020-12.
type Form uint8

// The forms. Those that are exported hold nothing but subschemas.
const (
	anyValue Form = iota
	OneSchema
	SchemaList
	SchemaMap
	dependencyMap // holds subschemas and lists of keys
	aBoolean
	aNumber
	aPositiveNumber
	aString
	anArray
	stringList
	typeList
)

// Fits reports whether a value has the form.
func (f Form) Fits(v Value) bool {
	all := func(ok func(Value) bool) bool {
		return v.Type == Array && !slices.ContainsFunc(v.Items, func(item Value) bool { return !ok(item) })
	}
	isTypeName := func(v Value) bool { return v.Type == String && TypeNamed(v.Text) != 0 }
	switch f {
	case OneSchema:
		return v.Type == Object || v.Type == Boolean
	case SchemaList:
		return len(v.Items) > 0 && all(OneSchema.Fits)
	case SchemaMap:
		return v.Type == Object && !slices.ContainsFunc(v.Members, func(m Member) bool { return !OneSchema.Fits(m.Value) })
	case aBoolean:
		return v.Type == Boolean
	case aNumber:
		return v.Type == Number
	case aPositiveNumber:
		return v.Type == Number && ParseDecimal(v.Text).sign > 0
	case aString:
		return v.Type == String
	case anArray:
		return v.Type == Array
	case stringList:
		return all(aString.Fits)
	case typeList:
		return isTypeName(v) || all(isTypeName)
	}
	return true
}
