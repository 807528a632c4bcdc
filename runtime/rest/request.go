package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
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
	body, contentType, bodyErr := op.body(values)
	if err := errors.Join(pathErr, queryErr, headerErr, bodyErr); err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, op.Method, baseURL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery, req.Header = query, header
	if contentType != "" {
		header.Set("Content-Type", contentType)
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
	schemes := slices.Concat(op.Security...)
	var pairs []string
	var errs []error
	for _, p := range op.Params {
		if v := values.Get(p.arg()); p.In == Query && !v.Missing() {
			more, err := p.pairs(v, func(key string) bool {
				return slices.ContainsFunc(op.Params, func(other Param) bool { return other.In == Query && other != p && sameKey(key, other.Name) }) ||
					slices.ContainsFunc(schemes, func(s Scheme) bool { return s.in == Query && sameKey(key, s.name) })
			})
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
			if hasControl(text) {
				err = p.refusef("must not contain a line break or another control character")
			}
			header.Set(p.Name, text)
			errs = append(errs, err)
		}
	}
	return header, errors.Join(errs...)
}
