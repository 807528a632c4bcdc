package rest

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
)

// methodOverride is the key by which many frameworks let a query or a body choose another method.
const methodOverride = "_method"

// sameKey reports whether some framework would read key as the parameter name, or as a part of it. ASP.NET
// ignores letter case, Rails and PHP read name[x] as a part, and PHP reads a dot or a space as an underscore.
func sameKey(key, name string) bool {
	key, name = underscores.Replace(strings.TrimSpace(key)), underscores.Replace(name)
	whole, _, _ := strings.Cut(key, "[")
	return strings.EqualFold(key, name) || strings.EqualFold(whole, name)
}

var underscores = strings.NewReplacer(".", "_", " ", "_")

// escape percent-encodes all but the characters that are unreserved in a URL.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// scalar returns the text of a value that is neither a list nor an object. That of null is empty.
func scalar(v jsonschema.Value) string {
	if v.Type == jsonschema.Null {
		return ""
	}
	return v.Text
}

func hasControl(text string) bool { return strings.ContainsFunc(text, unicode.IsControl) }

func isContainer(v jsonschema.Value) bool { return v.Type&(jsonschema.Array|jsonschema.Object) != 0 }

// parts returns the escaped texts that make up a value: itself, its items, or its keys and values.
// If the style explodes, a key and its value are one part.
func (p Param) parts(v jsonschema.Value, separator string, escape func(string) string) ([]string, error) {
	if p.Style == JSON {
		return []string{escape(v.JSON())}, nil
	}
	if !isContainer(v) {
		return []string{escape(scalar(v))}, nil
	}
	items := slices.Clone(v.Items)
	for _, m := range v.Members {
		items = append(items, jsonschema.NewString(m.Key), m.Value)
	}
	var parts []string
	for i, item := range items {
		text := escape(scalar(item))
		switch {
		case isContainer(item):
			return nil, p.refusef("cannot hold lists or objects")
		case strings.Contains(text, separator):
			shown, _ := url.PathUnescape(separator) // it is one of a few constants
			return nil, p.refusef("its items must not contain %q, which separates them", shown)
		case v.Type == jsonschema.Object && p.Explode && i%2 == 1:
			parts[len(parts)-1] += "=" + text
		default:
			parts = append(parts, text)
		}
	}
	return parts, nil
}

// expand writes a value for a path or a header.
func (p Param) expand(v jsonschema.Value, escape func(string) string) (string, error) {
	prefix, separator := "", ","
	switch name := ";" + escape(p.Name) + "="; {
	case p.Style == Label && p.Explode:
		prefix, separator = ".", "."
	case p.Style == Label:
		prefix = "."
	case p.Style == Matrix && p.Explode && v.Type == jsonschema.Object:
		prefix, separator = ";", ";"
	case p.Style == Matrix && p.Explode:
		prefix, separator = name, name
	case p.Style == Matrix:
		prefix = name
	}
	parts, err := p.parts(v, separator, escape)
	return prefix + strings.Join(parts, separator), err
}

// pairs writes a value for a query or a form, as key=value. It refuses an exploded object with a key that is taken.
func (p Param) pairs(v jsonschema.Value, isTaken func(key string) bool) ([]string, error) {
	name, separator := escape(p.Name), ","
	switch p.Style {
	case DeepObject:
		return p.deepPairs(name, v)
	case SpaceDelimited:
		separator = "%20"
	case PipeDelimited:
		separator = "%7C"
	}
	if !p.Explode || p.Style == JSON {
		parts, err := p.parts(v, separator, escape)
		return []string{name + "=" + strings.Join(parts, separator)}, err
	}
	for _, m := range v.Members {
		if sameKey(m.Key, methodOverride) || m.Key != p.Name && isTaken(m.Key) {
			return nil, p.refusef("must not have the key %q", m.Key)
		}
	}
	parts, err := p.parts(v, "&", escape)
	switch {
	case err != nil || v.Type == jsonschema.Object:
		return parts, err
	case parts == nil:
		return nil, p.refuseEmptyList()
	}
	for i, part := range parts {
		parts[i] = name + "=" + part
	}
	return parts, nil
}

// refuseEmptyList is for a list that would be sent as nothing, which would turn a filter that matches nothing into no filter.
func (p Param) refuseEmptyList() error {
	return p.refusef("an empty list cannot be sent; give an item, or leave it out")
}

// deepPairs writes a value as name[key]=value. OpenAPI defines one level; deeper ones are written as
// Rails, PHP and Stripe read them.
func (p Param) deepPairs(name string, v jsonschema.Value) ([]string, error) {
	members := slices.Clone(v.Members)
	for i, item := range v.Items {
		members = append(members, jsonschema.Member{Key: strconv.Itoa(i), Value: item})
	}
	if len(members) == 0 && v.Type != jsonschema.Object {
		return []string{name + "=" + escape(scalar(v))}, nil
	}
	var pairs []string
	for _, m := range members {
		more, err := p.deepPairs(name+escape("["+m.Key+"]"), m.Value)
		if m.Key == "" || strings.ContainsAny(m.Key, "[]") {
			err = p.refusef("its keys must not be empty or contain brackets")
		}
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, more...)
	}
	return pairs, nil
}
