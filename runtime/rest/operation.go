package rest

import "cmp"

// Operation says how a tool's arguments become a request.
type Operation struct {
	Method string
	// Path follows the base URL. It has {name} in the place of each path parameter.
	Path string
	// Except lists the paths of other operations that some arguments would turn Path into, such as
	// /users/me for /users/{name}. Those arguments are refused.
	Except []string
	// Server is set if the operation is not served at the base URL. It is a key of [Config.Servers].
	Server string
	Params []Param
	Body   Body
	// Accept is the request's Accept header, if it has one.
	Accept string
	// Security lists the ways to authenticate. The first that has all its credentials is used. If
	// none does, the request is sent without any, since the HTTP client may add its own.
	Security [][]Scheme
}

// Location is the part of a request that holds a parameter.
type Location string

// The locations.
const (
	Path   Location = "path"
	Query  Location = "query"
	Header Location = "header"

	cookie Location = "cookie" // only for credentials
)

// Style is a way to write a value as text.
type Style string

// The styles that OpenAPI defines, and two more. JSON is for a value that has a JSON media type. File
// is for a []byte, or a list of them, in a multipart form.
const (
	Simple         Style = "simple"
	Label          Style = "label"
	Matrix         Style = "matrix"
	Form           Style = "form"
	SpaceDelimited Style = "spaceDelimited"
	PipeDelimited  Style = "pipeDelimited"
	DeepObject     Style = "deepObject"
	JSON           Style = "json"
	File           Style = "file"
)

// Param is a parameter of a request, or a field of a form.
type Param struct {
	In   Location // not set for a field of a form
	Name string
	// Arg is the JSON name of the argument that holds the value, if that is not Name.
	Arg string
	// Style is [Simple] by default in a path or a header, and otherwise [Form].
	Style Style
	// Explode writes each item of a list, or member of an object, as a parameter of its own.
	Explode bool
	// Slashes lets a path parameter hold slashes, which are sent as %2F. Set it only if the API
	// cannot take the result for another route.
	Slashes bool
	// Filename and Type describe a [File]. By default they are Name and application/octet-stream.
	Filename, Type string
}

func (p Param) arg() string { return cmp.Or(p.Arg, p.Name) }

// Body describes a request's body. The zero Body is none.
type Body struct {
	// Type is the Content-Type. It decides how the value is written: as JSON, as either kind of form, as the
	// text of a string for text/*, and otherwise as the bytes of a []byte.
	Type string
	// Arg is the JSON name of the argument that holds the body. Without it, the body is an object of
	// all the arguments that are not parameters.
	Arg string
	// Optional leaves out a body that would be an object of no arguments.
	Optional bool
	// Fields gives the styles of a form's fields. Any other is written in the [Form] style, exploded.
	Fields []Param
}
