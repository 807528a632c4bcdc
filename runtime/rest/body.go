package rest

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/mediatype"
)

// body returns no content type if the request has no body.
func (op Operation) body(values jsonschema.Value) (body []byte, contentType string, err error) {
	v := jsonschema.Value{Type: jsonschema.Object}
	for _, m := range values.Members {
		if m.Key != op.Body.Arg && !slices.ContainsFunc(op.Params, func(p Param) bool { return p.arg() == m.Key }) {
			v.Add(m.Key, m.Value)
		}
	}
	switch isFlat := op.Body.Type != "" && op.Body.Arg == ""; {
	case !isFlat && v.Members != nil:
		return nil, "", fmt.Errorf("rest: %s %s has no place for the argument %q", op.Method, op.Path, v.Members[0].Key)
	case op.Body.Arg != "":
		v = values.Get(op.Body.Arg)
	case !isFlat, op.Body.Optional && v.Members == nil:
		v = jsonschema.Value{}
	}
	if v.Missing() {
		return nil, "", nil
	}
	switch mediatype.KindOf(op.Body.Type) {
	case mediatype.JSON:
		// Laravel reads the key from JSON too. A flat body has only the keys that the document declares.
		if op.Body.Arg != "" && op.Method == http.MethodPost && !v.Get(methodOverride).Missing() {
			err = Param{Name: op.Body.Arg}.refusef("must not have the key %q", methodOverride)
		}
		body = []byte(v.JSON())
	case mediatype.Form:
		body, err = op.Body.form(v)
	case mediatype.Multipart:
		return op.Body.multipart(v)
	case mediatype.Text:
		body = []byte(v.Text)
	default:
		body, err = base64.StdEncoding.DecodeString(v.Text)
	}
	return body, op.Body.Type, err
}

// eachField calls write with each member of a form, and returns all the errors.
func (b Body) eachField(object jsonschema.Value, write func(field Param, v jsonschema.Value, isTaken func(string) bool) error) error {
	taken := map[string]bool{}
	for _, m := range object.Members {
		taken[m.Key] = true
	}
	var errs []error
	for _, m := range object.Members {
		field := Param{Name: m.Key, Explode: true}
		if i := slices.IndexFunc(b.Fields, func(p Param) bool { return p.Name == m.Key }); i >= 0 {
			field = b.Fields[i]
		} else if sameKey(m.Key, methodOverride) {
			errs = append(errs, field.refusef("cannot be sent"))
		}
		errs = append(errs, write(field, m.Value, func(key string) bool { return taken[key] }))
	}
	return errors.Join(errs...)
}

func (b Body) form(object jsonschema.Value) ([]byte, error) {
	var all []string
	err := b.eachField(object, func(field Param, v jsonschema.Value, isTaken func(string) bool) error {
		pairs, err := field.pairs(v, isTaken)
		all = append(all, pairs...)
		return err
	})
	return []byte(strings.Join(all, "&")), err
}

func (b Body) multipart(object jsonschema.Value) (body []byte, contentType string, err error) {
	var buf bytes.Buffer
	w := multipart.NewWriter(&buf)
	err = b.eachField(object, func(field Param, v jsonschema.Value, isTaken func(string) bool) error {
		if field.Style == JSON {
			return writePart(w, fmt.Sprintf("form-data; name=%q", field.Name), "application/json", []byte(v.JSON()))
		}
		if field.Style == File {
			return field.writeFiles(w, v)
		}
		pairs, err := field.pairs(v, isTaken)
		for _, pair := range pairs {
			name, text, _ := strings.Cut(pair, "=")
			name, _ = url.PathUnescape(name) // both were just escaped
			text, _ = url.PathUnescape(text)
			if hasControl(name) {
				return field.refusef("a field's name must not contain a line break or another control character")
			}
			err = cmp.Or(err, w.WriteField(name, text))
		}
		return err
	})
	err = cmp.Or(err, w.Close())
	return buf.Bytes(), w.FormDataContentType(), err
}

func (p Param) writeFiles(w *multipart.Writer, v jsonschema.Value) error {
	files := v.Items
	if v.Type == jsonschema.String {
		files = []jsonschema.Value{v}
	} else if v.Type == jsonschema.Array && len(files) == 0 {
		return p.refuseEmptyList()
	}
	for _, file := range files {
		content, err := base64.StdEncoding.DecodeString(file.Text)
		if err != nil {
			return p.refusef("must be base64")
		}
		if err := writePart(w, multipart.FileContentDisposition(p.Name, cmp.Or(p.Filename, p.Name)), cmp.Or(p.Type, "application/octet-stream"), content); err != nil {
			return err
		}
	}
	return nil
}

func writePart(w *multipart.Writer, disposition, contentType string, content []byte) error {
	part, err := w.CreatePart(textproto.MIMEHeader{"Content-Disposition": {disposition}, "Content-Type": {contentType}})
	if err == nil {
		_, err = part.Write(content)
	}
	return err
}
