package rest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/runtime"
)

// An error shows at most maxExcerpt bytes of a response. Far more is read, so that a secret is whole
// when it is looked for.
const (
	maxExcerpt   = 2000
	maxErrorSize = 1 << 20
)

// read turns a response into a tool's result or error.
func (c *Client) read(resp *http.Response, hidden secrets) (string, error) {
	status := strings.TrimSpace(fmt.Sprint(resp.StatusCode, " ", http.StatusText(resp.StatusCode)))
	if resp.StatusCode/100 != 2 {
		return "", failure(resp, status, hidden)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, min(c.maxSize, math.MaxInt64-1)+1))
	switch {
	case err != nil:
		return "", runtime.Errorf("the API answered %s, but its response broke off: %w", status, hidden.redactError(err))
	case int64(len(body)) > c.maxSize:
		return "", runtime.Errorf("the request succeeded with %s, but its response is over the limit of %d bytes; if it can be repeated, ask for less", status, c.maxSize)
	case len(body) > 0:
		return hidden.redact(asText(body, resp.Header)), nil
	case resp.Header.Get("Location") != "":
		return status + "\nLocation: " + excerpt(hidden.redact(resp.Header.Get("Location"))), nil
	}
	return status, nil
}

func failure(resp *http.Response, status string, hidden secrets) error {
	if resp.StatusCode/100 == 3 && resp.StatusCode != http.StatusNotModified {
		return runtime.Errorf("the API answered %s, and that redirect is not followed", status)
	}
	if wait := resp.Header.Get("Retry-After"); wait != "" {
		status += " (Retry-After: " + excerpt(hidden.redact(wait)) + ")"
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxErrorSize))
	text := excerpt(hidden.redact(asText(body, resp.Header)))
	switch {
	case text == "" || err != nil: // a body that broke off may end in part of a secret
		return runtime.Errorf("the API answered %s", status)
	case resp.StatusCode/100 == 4:
		return runtime.Errorf("the API answered %s: %s", status, text)
	}
	// The body of a 5xx often holds stack traces and addresses, so only the log gets it.
	return runtime.Errorf("the API answered %s: %w", status, errors.New(text))
}

// asText returns a body in UTF-8, or says what it is if it is not text.
func asText(body []byte, header http.Header) string {
	mediaType, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	text := string(body)
	switch {
	case strings.ContainsRune(text, 0):
	case utf8.ValidString(text):
		return strings.TrimPrefix(text, "\ufeff")
	case strings.EqualFold(params["charset"], "iso-8859-1"):
		var decoded strings.Builder
		for _, b := range body {
			decoded.WriteRune(rune(b))
		}
		return decoded.String()
	case strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml"):
		return strings.ToValidUTF8(text, "\ufffd")
	}
	return fmt.Sprintf("(%d bytes of %.100s, which cannot be shown as text)", len(body), cmp.Or(mediaType, "data"))
}

func excerpt(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > maxExcerpt {
		return strings.ToValidUTF8(text[:maxExcerpt], "") + "… (cut short)"
	}
	return strings.ToValidUTF8(text, "\ufffd")
}
