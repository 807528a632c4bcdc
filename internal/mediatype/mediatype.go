// Package mediatype says how a request's body is written for a media type. The
// importer of OpenAPI documents and package rest must agree on that.
package mediatype

import "strings"

// Kind is a way to write a body. Where an API offers several, the lowest is best.
type Kind int

// The kinds.
const (
	JSON Kind = iota
	Form
	Multipart
	Text
	Bytes
)

// KindOf returns the kind of a media type, which may have parameters.
func KindOf(mediaType string) Kind {
	name, _, _ := strings.Cut(strings.ToLower(mediaType), ";")
	switch name = strings.TrimSpace(name); {
	case strings.HasSuffix(name, "/json"), strings.HasSuffix(name, "+json"):
		return JSON
	case name == "application/x-www-form-urlencoded":
		return Form
	case name == "multipart/form-data":
		return Multipart
	case strings.HasPrefix(name, "text/"):
		return Text
	}
	return Bytes
}
