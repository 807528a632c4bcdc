package openapi

import (
	"fmt"
	"slices"
	"strings"
)

// Scheme is a way to send a credential.
type Scheme struct {
	Name string // as the document names it
	Kind string // the function of package rest that sends it
	Key  string // the name of an API key's header, query parameter or cookie

	in      string
	problem string // why it cannot be used
}

// Assumed reports whether the document declares no scheme, so that this one stands in.
func (s *Scheme) Assumed() bool { return s == assumed }

// assumed is the scheme of a document that declares none. Many such APIs, like GitHub's, take a token all the same.
var assumed = &Scheme{Name: "token", Kind: "Bearer"}

var keyKinds = map[string]string{"header": "HeaderKey", "query": "QueryKey", "cookie": "CookieKey"}

func (d *Document) readSchemes() {
	for _, m := range d.root.Get("components").Get("securitySchemes").Members {
		v, err := d.resolve(m.Value)
		s := &Scheme{Name: m.Key, Kind: "Bearer"}
		kind := strings.ToLower(v.Get("type").Text)
		if kind == "http" {
			kind += " " + strings.ToLower(v.Get("scheme").Text)
		}
		switch kind {
		case "http bearer", "oauth2", "openidconnect":
		case "http basic":
			s.Kind = "Basic"
		case "apikey":
			s.in, s.Key = strings.ToLower(v.Get("in").Text), v.Get("name").Text
			if s.Kind = keyKinds[s.in]; s.Kind == "" || s.Key == "" || s.in != "query" && !headerName.MatchString(s.Key) {
				s.problem = "it does not say where its key goes"
			}
		default:
			s.problem = fmt.Sprintf("it is of the type %q", kind)
		}
		if err != nil {
			s.problem = err.Error()
		}
		d.Schemes = append(d.Schemes, s)
	}
	if d.Schemes == nil {
		d.Schemes = []*Scheme{assumed}
	}
}

// readSecurity lists the sets of schemes of which the operation needs one.
func (c *converter) readSecurity() {
	requirements := c.op.value.Get("security")
	if requirements.Missing() {
		requirements = c.root.Get("security")
	}
	if requirements.Missing() { // the document does not say, so any scheme may be needed
		for _, s := range c.Schemes {
			if s.problem == "" {
				c.tool.Security = append(c.tool.Security, []*Scheme{s})
			}
		}
	}
	for _, requirement := range requirements.Items {
		var schemes []*Scheme
		for _, m := range requirement.Members {
			s := &Scheme{problem: "the document does not declare it"}
			if i := slices.IndexFunc(c.Schemes, func(s *Scheme) bool { return s.Name == m.Key }); i >= 0 {
				s = c.Schemes[i]
			}
			if s.problem != "" {
				c.notef("the security scheme %q is left out: %s; the HTTP client can add such a credential", m.Key, s.problem)
				continue
			}
			schemes = append(schemes, s)
		}
		if schemes != nil {
			c.tool.Security = append(c.tool.Security, schemes)
		}
	}
}

// takeAsCredential reports whether a parameter is where some scheme's key goes. That key is then sent
// with the operation, and the model is not asked for it.
func (c *converter) takeAsCredential(in, name string) bool {
	i := slices.IndexFunc(c.Schemes, func(s *Scheme) bool {
		return s.problem == "" && s.in == in && (s.Key == name || in == "header" && strings.EqualFold(s.Key, name))
	})
	if i < 0 {
		return false
	}
	key := c.Schemes[i]
	if !slices.Contains(slices.Concat(c.tool.Security...), key) {
		var withKey [][]*Scheme
		for _, schemes := range c.tool.Security {
			withKey = append(withKey, append(slices.Clip(schemes), key))
		}
		c.tool.Security = slices.Concat(withKey, c.tool.Security, [][]*Scheme{{key}})
	}
	return true
}
