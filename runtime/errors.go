package runtime

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpgen/mcpgen/runtime/bind"
)

// Errorf returns a public error: one whose text the model may read, also when
// it is wrapped. A cause given to %w is left out of that text and logged,
// unless it is public too.
//
// Errors annotated with //mcp:error are public as well. Any other reaches the
// model as "internal error" with a reference to the log, since error text so
// often holds addresses, paths and queries.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &publicError{text: err.Error(), causes: causes(err)}
}

// ErrNotFound is a public error that, from a resource, becomes the protocol's
// "resource not found". It may be wrapped.
var ErrNotFound = Errorf("not found")

type publicError struct {
	text   string
	causes []error
}

func (e *publicError) Error() string   { return e.text }
func (e *publicError) Unwrap() []error { return e.causes }

func causes(err error) []error {
	switch err := err.(type) { //nolint:errorlint // one level at a time
	case interface{ Unwrap() []error }:
		return slices.DeleteFunc(slices.Clone(err.Unwrap()), func(cause error) bool { return cause == nil })
	case interface{ Unwrap() error }:
		if cause := err.Unwrap(); cause != nil {
			return []error{cause}
		}
	}
	return nil
}

const internalText = "internal error"

// explain returns what the client may know of an error from the user's code,
// and logs the rest.
func (k *call) explain(ctx context.Context, e *entry, err error) *reply {
	protocol, _ := err.(*jsonrpc.Error) //nolint:errorlint // a wrapped one is some other server's
	if protocol != nil && (len(protocol.Data) == 0 || json.Valid(protocol.Data)) {
		return refused(OutcomeFailed, protocol)
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return k.interruption(ctx)
	}
	// A client reports an interruption as a status, which then says nothing about the request.
	showsStatus := e.fn.ShowsStatus && ctx.Err() == nil
	text, withheld := e.service.publicText(err, showsStatus)
	if k.config.publicErrors {
		text, withheld = err.Error(), false
	}
	switch {
	case text == "" && ctx.Err() != nil: // drivers report a cancellation in words of their own
		k.config.Logger.WarnContext(ctx, "a call failed after it was interrupted", k.logAttr(), "error", k.withoutSecrets(e, err.Error()))
		return k.interruption(ctx)
	case text == "":
		return k.internalError(ctx, "a call failed", k.logAttr(), "error", k.withoutSecrets(e, err.Error()),
			"hint", "to show an error to the model, return runtime.Errorf or annotate it with //mcp:error")
	case withheld:
		k.config.Logger.WarnContext(ctx, "a call failed", k.logAttr(), "error", k.withoutSecrets(e, err.Error()), "shown", k.withoutSecrets(e, text))
	}
	return &reply{outcome: OutcomeFailed, text: text, notFound: errors.Is(err, ErrNotFound) || showsStatus && isNotFoundStatus(err)}
}

// internalError logs a fault, and returns a reply that only refers to it.
func (c *core) internalError(ctx context.Context, message string, args ...any) *reply {
	reference := rand.Text()[:10]
	c.config.Logger.ErrorContext(ctx, message, append([]any{"reference", reference}, args...)...)
	return &reply{outcome: OutcomeInternal, text: fmt.Sprintf("%s (reference %s)", internalText, reference), reference: reference}
}

// publicText returns the text of the outermost public errors in err's tree, ""
// if there are none, and whether it withholds a private cause.
func (s *Service) publicText(err error, showsStatus bool) (text string, withheld bool) {
	_, formatted := err.(*publicError) //nolint:errorlint // a wrapper's text is not public
	if !formatted && !slices.ContainsFunc(s.publicErrors, func(is bind.PublicError) bool { return is(err) }) {
		if status, ok := statusOf(err); ok && showsStatus {
			return status.publicText()
		}
		var texts []string
		list := causes(err)
		for _, cause := range list {
			text, private := s.publicText(cause, showsStatus)
			withheld = withheld || private
			if text != "" {
				texts = append(texts, text)
			}
		}
		return strings.Join(texts, "\n"), withheld || len(list) == 0
	}

	text = err.Error()
	for _, cause := range slices.Backward(causes(err)) {
		shown, private := s.publicText(cause, showsStatus)
		withheld = withheld || private
		whole := cause.Error()
		switch i := strings.LastIndex(text, whole); {
		case shown == whole:
		case i < 0 && formatted:
			return "", true // it is in there, in a form that cannot be told from the rest
		case i < 0:
		case shown != "":
			text = text[:i] + shown + text[i+len(whole):]
		case i+len(whole) == len(text):
			text = strings.TrimRight(text[:i], ":;,- \n")
		default:
			text = text[:i] + internalText + text[i+len(whole):]
		}
	}
	return text, withheld
}
