// Package templates holds the files that `mcpgen init` starts a server with.
package templates

import (
	"bytes"
	"embed"
	"text/template"
)

//go:embed server/*.tmpl
var files embed.FS

// Server is what the templates are filled with.
type Server struct {
	// Name has only lower-case letters, digits and hyphens, so that it is plain
	// text in Go, Markdown and YAML alike.
	Name   string
	Access Access
	// These are for the Dockerfile.
	Package   string // from the module's root, such as "." or "./cmd/shop"
	GoVersion string // such as "1.26"
}

// Access is how a server knows its callers over HTTP. With the zero Access, it serves only its own machine.
type Access string

// The kinds of Access. The templates compare with these strings.
const (
	APIKey Access = "key"
	Login  Access = "login" // with OpenTelemetry
)

// Render returns the contents of the file with the given base name.
func (s Server) Render(name string) ([]byte, error) {
	t, err := template.ParseFS(files, "server/"+name+".tmpl")
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = t.Execute(&b, s)
	return b.Bytes(), err
}
