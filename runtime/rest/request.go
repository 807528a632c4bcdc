package rest

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/mediatype"
	"github.com/mcpgen/mcpgen/runtime"
)

// newRequest puts each argument in its place. It reads their JSON, in which null and absent differ.
func newRequest(ctx context.Context, baseURL string, op Operation, args any) (*http.Request, error) {
	data, err := json.Marshal(args)
	if err != nil {
		return nil, fmt.Errorf("rest: cannot write the arguments: %w", err)
	}
	values, err := jsonschema.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("rest: cannot write the arguments: %w", err)
	}
	path, pathErr := op.path(values)
	query, queryErr := op.query(values)
	header, headerErr := op.header(values)
	body, bodyErr := op.body(values)
	if err := errors.Join(pathErr, queryErr, headerErr, bodyErr); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, op.Method, baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery, req.Header = query, header
	if body != nil {
		header.Set("Content-Type", op.Body.Type)
	}
	if op.Accept != "" {
		header.Set("Accept", op.Accept)
	}
	return req, nil
}

// refusef returns an error that tells the model why an argument cannot be sent.
func (p Param) refusef(format string, args ...any) error {
	return runtime.Errorf("%s: %s", p.arg(), fmt.Sprintf(format, args...))
}

func (op Operation) query(values jsonschema.Value) (string, error) {
	isTaken := func(key string) bool {
		return slices.ContainsFunc(op.Params, func(p Param) bool { return p.In == Query && p.Name == key }) ||
			slices.ContainsFunc(slices.Concat(op.Security...), func(s Scheme) bool { return s.in == Query && s.name == key })
	}
	var pairs []string
	var errs []error
	for _, p := range op.Params {
		if v := values.Get(p.arg()); p.In == Query && !v.Missing() {
			more, err := p.pairs(v, isTaken)
			pairs, errs = append(pairs, more...), append(errs, err)
		}
	}
	return strings.Join(pairs, "&"), errors.Join(errs...)
}

func (op Operation) header(values jsonschema.Value) (http.Header, error) {
	header := http.Header{}
	var errs []error
	for _, p := range op.Params {
		if v := values.Get(p.arg()); p.In == Header && !v.Missing() {
			text, err := p.expand(v, func(text string) string { return text })
			if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
				err = p.refusef("must not contain a line break or another control character")
			}
			header.Set(p.Name, text)
			errs = append(errs, err)
		}
	}
	return header, errors.Join(errs...)
}

// body returns nil if the request has none.
func (op Operation) body(values jsonschema.Value) ([]byte, error) {
	v := jsonschema.Value{Type: jsonschema.Object}
	for _, m := range values.Members {
		if m.Key != op.Body.Arg && !slices.ContainsFunc(op.Params, func(p Param) bool { return p.arg() == m.Key }) {
			v.Add(m.Key, m.Value)
		}
	}
	switch isFlat := op.Body.Type != "" && op.Body.Arg == ""; {
	case !isFlat && v.Members != nil:
		return nil, fmt.Errorf("rest: %s %s has no place for the argument %q", op.Method, op.Path, v.Members[0].Key)
	case op.Body.Arg != "":
		v = values.Get(op.Body.Arg)
	case !isFlat, op.Body.Optional && v.Members == nil:
		return nil, nil
	}
	if v.Missing() {
		return nil, nil
	}
	switch mediatype.KindOf(op.Body.Type) {
	case mediatype.JSON:
		return []byte(v.JSON()), nil
	case mediatype.Form:
		form, err := op.Body.form(v)
		return []byte(form), err
	case mediatype.Text:
		return []byte(v.Text), nil
	default:
		return base64.StdEncoding.DecodeString(v.Text)
	}
}

func (b Body) form(object jsonschema.Value) (string, error) {
	taken := map[string]bool{}
	for _, m := range object.Members {
		taken[m.Key] = true
	}
	var pairs []string
	var errs []error
	for _, m := range object.Members {
		field := Param{Name: m.Key, Explode: true}
		if i := slices.IndexFunc(b.Fields, func(p Param) bool { return p.Name == m.Key }); i >= 0 {
			field = b.Fields[i]
		} else if m.Key == methodOverride {
			errs = append(errs, field.refusef("cannot be sent"))
		}
		more, err := field.pairs(m.Value, func(key string) bool { return taken[key] })
		pairs, errs = append(pairs, more...), append(errs, err)
	}
	return strings.Join(pairs, "&"), errors.Join(errs...)
}
