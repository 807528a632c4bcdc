package runtime

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/uritemplate"
)

// maxURI is the length of the longest URI that is matched against templates.
const maxURI = 8 << 10

// resource holds the parts of an entry that only a fixed URI or a template has.
type resource struct {
	mime      string
	cache     bind.Cache
	template  *uritemplate.Template // nil for a fixed URI
	variables []bind.Argument
	decl      *bind.Resource // nil for a template
}

func newTemplateResource(t bind.Template) (*resource, error) {
	template, err := uritemplate.Parse(t.URI)
	if err != nil {
		return nil, err
	}
	for i, v := range template.Variables {
		template.Variables[i].HasPattern = slices.ContainsFunc(t.Arguments, func(a bind.Argument) bool { return a.Name == v.Name && a.HasPattern })
	}
	return &resource{mime: t.MIME, cache: t.Cache, template: template, variables: t.Arguments}, nil
}

// findResource returns the entry for uri or for a URI that is equivalent to it, or nil.
func (r *registry) findResource(uri string) *entry {
	if e := r.entries[entryKey{KindResource, uri}]; e != nil && e.resource.template == nil {
		return e
	}
	if len(uri) > maxURI {
		return nil
	}
	uri = uritemplate.Normalize(uri)
	if e := r.fixed[uri]; e != nil {
		return e
	}
	for _, e := range r.templates {
		if _, ok := e.resource.template.Match(uri); ok {
			return e
		}
	}
	return nil
}

func (r *resource) match(uri string) (values []uritemplate.Value, ok bool) {
	if r.template == nil || len(uri) > maxURI {
		return nil, r.template == nil
	}
	return r.template.Match(uritemplate.Normalize(uri))
}

func notFound(uri, why string) *jsonrpc.Error {
	message := "Resource not found"
	if why != "" && why != ErrNotFound.Error() {
		message += ": " + why
	}
	data, _ := json.Marshal(map[string]string{"uri": uri[:min(len(uri), maxURI)]}) // strings only
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message, Data: data}
}

// prepareResource makes the variables in the URI the request's arguments.
func (k *call) prepareResource(e *entry) *reply {
	values, ok := e.resource.match(k.name)
	if !ok { // under AddTo, the SDK has chosen the template
		return refused(OutcomeUnknown, notFound(k.name, ""))
	}
	arguments := make(map[string]string, len(values))
	for _, p := range e.resource.variables {
		if p.IsList && p.Required {
			arguments[p.Name] = "[]" // which RFC 6570 expands to nothing
		}
	}
	invalid := &reply{outcome: OutcomeInvalid, text: "Invalid URI for " + e.Name + "."}
	for _, v := range values {
		switch {
		case v.Err != nil && len(invalid.problems) < 20:
			name, code := url.PathEscape(fmt.Sprintf("%.80s", v.Name)), "invalid"
			if errors.Is(v.Err, uritemplate.ErrUnknown) {
				code = "unknown"
			} else if errors.Is(v.Err, uritemplate.ErrRepeated) {
				code = "duplicate"
			}
			invalid.text += fmt.Sprintf("\n- %s: %v", name, v.Err)
			invalid.problems = append(invalid.problems, codec.Problem{Path: "/" + name, Code: code, Message: v.Err.Error()})
		case e.resource.isList(v.Name):
			items, _ := json.Marshal(v.Items) // strings only
			arguments[v.Name] = string(items)
		default:
			arguments[v.Name] = v.Text
		}
	}
	switch {
	case invalid.problems != nil:
		return invalid
	case k.onlyWatches():
		return &reply{outcome: OutcomeOK}
	}
	k.strings = arguments
	return nil
}

func (r *resource) isList(variable string) bool {
	return slices.ContainsFunc(r.variables, func(p bind.Argument) bool { return p.Name == variable && p.IsList })
}
