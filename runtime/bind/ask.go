package bind

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/runtime/codec"
)

// Question is an //mcp:ask. For
//
//	//mcp:ask why "Why are you cancelling {order_id}?"
//
// generated code has
//
//	bind.Question{
//		Key:    "why",
//		Schema: reasonSchema,
//		Form:   reasonForm,
//		Reader: bind.Reader{Like: (*Reason)(nil), Read: readReason},
//		Text: func(ctx context.Context, req *bind.Request, args any) (string, error) {
//			in := args.(*arguments)
//			return "Why are you cancelling " + bind.Show(&in.OrderID, codec.WriteString) + "?", nil
//		},
//	}
//
// and passes bind.Answer[Reason](req, "why") to the function.
type Question struct {
	// Key is the parameter in snake_case. A plain confirmation may have any key
	// that is unique in its entry, such as "confirm".
	Key string
	// After holds the keys of the earlier questions whose answers Text reads.
	// The question waits for those; all others go out together.
	After []string
	// Optional lets the function run without an answer: the parameter is a pointer.
	Optional bool
	// Schema and Reader are for the answer, a flat struct. The client is sent
	// Form, which lacks the keywords that elicitation does not have, and the
	// answer is checked against all of Schema. A plain confirmation has none of the three.
	Schema string
	Form   string
	Reader
	Defaults []Default
	// Text returns the question, or "" not to ask it.
	Text func(ctx context.Context, req *Request, args any) (string, error)
}

// OptionalAnswer returns the answer to a question, or nil if there is none.
func OptionalAnswer[T any](req *Request, key string) *T {
	answer, _ := req.Answers[key].(*T)
	return answer
}

// Answer returns the answer to a question: the zero value if it was not asked.
func Answer[T any](req *Request, key string) (answer T) {
	if p := OptionalAnswer[T](req, key); p != nil {
		answer = *p
	}
	return answer
}

// longestShown keeps the rest of a question in view.
const longestShown = 500

// Show returns a value for a question's placeholder: a string as it is, any
// other as JSON, and "(none)" for one that is missing. A model chose the value,
// so it stays on one line, where it cannot pose as the server's own words.
func Show(v any, write codec.Writer) string {
	if reflect.ValueOf(v).IsNil() {
		return "(none)"
	}
	data, err := codec.Encode(nil, 0, 0, func(e *codec.Encoder) { write(e, v) })
	if err != nil || string(data) == "null" {
		return "(none)"
	}
	text := string(data)
	_ = json.Unmarshal(data, &text) // only a string loses its quotes
	text = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
	count := 0
	for i := range text {
		if count++; count > longestShown {
			return text[:i] + "…"
		}
	}
	return text
}
