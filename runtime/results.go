package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// encode turns what a function returned into a reply. The errors of the functions
// below are in words that are fit for the model. They copy a result that the
// function built, since the SDK writes to results and the function may return it again.
func (k *call) encode(ctx context.Context, e *entry, result bind.Result) *reply {
	var rep *reply
	var err error
	switch e.Kind {
	case KindTool:
		rep, err = k.toolReply(ctx, result)
	case KindPrompt:
		rep, err = k.promptReply(result)
	case KindResource:
		rep, err = k.resourceReply(e, result)
	case KindCompletion:
		rep, err = k.completionReply(result)
	}
	if err == nil && e.Kind != KindCompletion {
		rep, err = k.withAdditions(rep)
	}
	if err == nil {
		if e.Kind == KindTool {
			k.logIfOverBudget(ctx, rep)
		}
		return rep
	}
	k.config.Logger.ErrorContext(ctx, "a result cannot be sent", k.logAttr(), "error", err, "cause", errors.Join(causes(err)...))
	return failed("%s did run, but its result cannot be sent: %v.", e.Name, err)
}

var (
	errNilResult = errors.New("the result is nil")
	errWrongKind = errors.New("the result is of the wrong kind; generate the code again")
)

func (k *call) toolReply(ctx context.Context, result bind.Result) (rep *reply, err error) {
	rep = &reply{outcome: OutcomeOK}
	switch result := result.(type) {
	case nil:
		rep.text = "Done." // some hosts refuse a result without content
	case bind.Text:
		rep.text = string(result)
		k.ClaimResult(len(result))
	case bind.Structured:
		if result.AsText {
			var data []byte
			data, err = k.encodeJSON(result, k.room())
			rep.text = string(data)
		} else {
			rep.json, err = k.encodeJSON(result, k.room()/2) // it is sent as text too
		}
	case bind.Handled:
		return k.handledReply(ctx, result)
	case *bind.Page:
		rep, err = k.pageReply(ctx, result)
	case bind.Content:
		return k.ownToolReply(&mcp.CallToolResult{Content: result})
	case bind.ToolResult:
		return k.ownToolReply(result.CallToolResult)
	default:
		err = errWrongKind
	}
	if err != nil {
		return nil, err
	}
	k.reserveMessage(len(rep.text) + 2*len(rep.json)) // first, since fits may have to write the message
	if !k.fits(rep) {
		return nil, k.errTooLarge()
	}
	return rep, nil
}

// handledReply puts a go-sdk handler's value into the handler's own result.
func (k *call) handledReply(ctx context.Context, result bind.Handled) (*reply, error) {
	rep, err := k.toolReply(ctx, result.Structured)
	if err != nil {
		return nil, err
	}
	if rep.json != nil && rep.json[0] != '{' { // older clients refuse any other structured content
		rep.text, rep.json = string(rep.json), nil
	}
	if result.Own == nil {
		return rep, nil
	}
	res := *result.Own
	if rep.json != nil {
		res.StructuredContent = json.RawMessage(rep.json)
	} else {
		res.Content, res.StructuredContent = slices.Concat(res.Content, textContent(rep.text)), nil
	}
	return k.ownToolReply(&res)
}

func (k *call) ownToolReply(own *mcp.CallToolResult) (*reply, error) {
	switch {
	case own == nil:
		return nil, errNilResult
	case own.InputRequests != nil || own.RequestState != "":
		return k.conversation().askForFunction(own.InputRequests, own.RequestState), nil
	}
	res := *own
	res.Meta = maps.Clone(res.Meta)
	for i, block := range res.Content {
		if isNil(block) {
			return nil, fmt.Errorf("content[%d] is nil", i)
		}
	}
	if len(res.Content) == 0 {
		res.Content = []mcp.Content{}
		if data, err := json.Marshal(res.StructuredContent); err == nil && res.StructuredContent != nil {
			res.Content = textContent(string(data))
		}
	}
	return k.checked(&res)
}

func isNil(block mcp.Content) bool {
	if embedded, ok := block.(*mcp.EmbeddedResource); ok && embedded != nil {
		return embedded.Resource == nil
	}
	v := reflect.ValueOf(block)
	return !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil()
}

func (k *call) promptReply(result bind.Result) (*reply, error) {
	var res mcp.GetPromptResult
	switch result := result.(type) {
	case bind.Text:
		res.Messages = bind.Messages{{Role: "user", Content: &mcp.TextContent{Text: string(result)}}}
		k.ClaimResult(2 * len(result)) // with its JSON
		return k.sized(&res, encodeTextPrompt(string(result)))
	case bind.Content:
		for _, block := range result {
			res.Messages = append(res.Messages, &mcp.PromptMessage{Content: block})
		}
	case bind.Messages:
		res.Messages = result
	case bind.PromptResult:
		if result.GetPromptResult == nil {
			return nil, errNilResult
		}
		res = *result.GetPromptResult
	default:
		return nil, errWrongKind
	}
	if res.InputRequests != nil || res.RequestState != "" {
		return k.conversation().askForFunction(res.InputRequests, res.RequestState), nil
	}
	messages := make([]*mcp.PromptMessage, len(res.Messages))
	for i, m := range res.Messages {
		switch {
		case m == nil || isNil(m.Content):
			return nil, fmt.Errorf("messages[%d] has no content", i)
		case m.Role == "":
			m = &mcp.PromptMessage{Role: "user", Content: m.Content}
		case m.Role != "user" && m.Role != "assistant":
			return nil, fmt.Errorf(`messages[%d] has the role %.80q, not "user" or "assistant"`, i, m.Role)
		}
		messages[i] = m
	}
	res.Messages, res.Meta = messages, maps.Clone(res.Meta)
	return k.checked(&res)
}

func (k *call) resourceReply(e *entry, result bind.Result) (*reply, error) {
	var res mcp.ReadResourceResult
	mime, cache := e.resource.mime, e.resource.cache
	switch result := result.(type) {
	case bind.Text:
		res.Contents = bind.Contents{{Text: string(result), MIMEType: cmp.Or(mime, "text/plain")}}
	case bind.Bytes:
		if result == nil {
			result = bind.Bytes{} // the SDK would take nil for text
		}
		res.Contents = bind.Contents{{Blob: result, MIMEType: cmp.Or(mime, "application/octet-stream")}}
	case bind.Structured:
		data, err := k.encodeJSON(result, k.room())
		if err != nil {
			return nil, err
		}
		res.Contents = bind.Contents{{Text: string(data), MIMEType: cmp.Or(mime, "application/json")}}
	case bind.Contents:
		res.Contents = result
	case bind.ResourceResult:
		if result.ReadResourceResult == nil {
			return nil, errNilResult
		}
		res = *result.ReadResourceResult
	default:
		return nil, errWrongKind
	}
	if res.InputRequests != nil || res.RequestState != "" {
		return k.conversation().askForFunction(res.InputRequests, res.RequestState), nil
	}
	contents := make([]*mcp.ResourceContents, len(res.Contents))
	for i, own := range res.Contents {
		if own == nil {
			return nil, fmt.Errorf("contents[%d] is nil", i)
		}
		part := *own
		part.URI, part.MIMEType = cmp.Or(part.URI, k.name), cmp.Or(part.MIMEType, mime)
		contents[i] = &part
	}
	res.Contents, res.Meta, res.TTLMs = contents, maps.Clone(res.Meta), cmp.Or(res.TTLMs, int(cache.TTL.Milliseconds()))
	if res.CacheScope == "" && cache.Public {
		res.CacheScope = "public"
	}
	// Under a scope or a filter, not every caller may see it, whatever the function says.
	if res.CacheScope == "" || e.Scopes != nil || k.config.filters != nil {
		res.CacheScope = "private"
	}
	if len(contents) == 1 && len(res.Meta) == 0 && isPlainText(contents[0]) {
		k.ClaimResult(2 * len(contents[0].Text)) // with its JSON
		return k.sized(&res, encodeTextResource(&res))
	}
	return k.checked(&res)
}

// maxSuggestions is the protocol's limit.
const maxSuggestions = 100

func (k *call) completionReply(result bind.Result) (*reply, error) {
	values, ok := result.(bind.Suggestions)
	if !ok {
		return nil, errWrongKind
	}
	return k.checked(completionResult(values))
}

func completionResult(values []string) *mcp.CompleteResult {
	return &mcp.CompleteResult{Completion: mcp.CompletionResultDetails{
		Values: append([]string{}, values[:min(len(values), maxSuggestions)]...), Total: len(values), HasMore: len(values) > maxSuggestions,
	}}
}

const (
	// envelopeSize is room for what surrounds a result on its way out: the JSON-RPC
	// members, the result's type, the key of the server's name, and the framing.
	envelopeSize = 192
	// taskEnvelopeSize is room for what tasks/get adds to a result, with its progress.
	taskEnvelopeSize = 2048
	// longestEscape is the most that a byte takes in a JSON string. Even "<" is written that way.
	longestEscape = len(`\u003c`)
)

// room returns the most that the result may take, as JSON.
func (k *call) room() int {
	room := k.config.MessageSize - k.envelope
	if k.job != nil {
		return room - min(taskEnvelopeSize, k.config.MessageSize/2)
	}
	return room - len(wire.AppendID(make([]byte, 0, 32), k.id))
}

func (k *call) encodeJSON(result bind.Structured, room int) ([]byte, error) {
	var client codec.Client
	check := k.entry.checkResult
	// Hosts do not parse a resource's text, and a hand-written schema does not allow quoted integers.
	if k.kind == KindTool && check == nil {
		client = k.request
	}
	data, err := codec.EncodeWithin(nil, max(room, 1), k.config.Depth, k, func(e *codec.Encoder) {
		e.SendTo(client)
		result.Write(e, result.Value)
	})
	if errors.Is(err, codec.ErrTooLarge) {
		err = k.errTooLarge()
	} else if err == nil && check != nil {
		err = check(data)
	}
	return data, err
}

// checked writes a result as the SDK will, to see that it can and that it fits.
func (k *call) checked(res mcp.Result) (*reply, error) {
	k.ClaimResult(2 * contentSize(res)) // with its JSON
	data, err := marshalResult(res)
	if value, ok := errors.AsType[*json.UnsupportedValueError](err); ok {
		what := value.Str
		if strings.Contains(what, "cycle") {
			what = "a cycle"
		}
		return nil, fmt.Errorf("it holds %s, which JSON cannot express", what)
	}
	if err != nil {
		return nil, &publicError{"it cannot be written as JSON", []error{err}}
	}
	return k.sized(res, data)
}

// sized returns the reply for a result and its JSON, if that fits.
func (k *call) sized(res mcp.Result, encoded []byte) (*reply, error) {
	if len(encoded) > k.room() {
		return nil, k.errTooLarge()
	}
	k.reserveMessage(len(encoded))
	rep := replyOf(res, nil)
	rep.encoded = encoded
	return rep, nil
}

// marshalResult spares a result that writes itself the second pass that json.Marshal makes.
func marshalResult(res mcp.Result) ([]byte, error) {
	if marshaler, ok := res.(json.Marshaler); ok {
		return marshaler.MarshalJSON()
	}
	return json.Marshal(res)
}

// fits reports whether a tool's text, JSON and problems fit in a message.
func (k *call) fits(rep *reply) bool {
	size := len(rep.text) + 2*len(rep.json)
	for _, p := range rep.problems {
		size += len(p.Path) + len(p.Code) + len(p.Message) + len(`{"path":"","code":"","message":""},`)
	}
	switch room := k.room(); {
	case size > room:
		return false
	case longestEscape*size+envelopeSize <= room:
		return true
	default:
		return len(appendToolResult(make([]byte, 0, size+size/8), rep)) < room
	}
}

// shorten cuts the words of a tool's failure, if need be, so that they fit.
func (k *call) shorten(rep *reply) {
	if !k.fits(rep) {
		cut := min(len(rep.text), max(0, k.room()/longestEscape-16))
		rep.text, rep.problems = strings.ToValidUTF8(rep.text[:cut], "")+"…", nil
	}
}

func (c *core) errTooLarge() error {
	return fmt.Errorf("the reply would be larger than the limit of %d bytes; ask for less at a time", c.config.MessageSize)
}
