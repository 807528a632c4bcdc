package runtimetest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/client"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/taskwire"
)

// Problem is one thing wrong with a call's arguments.
type Problem = codec.Problem

// Result is the outcome of a request.
type Result struct {
	// IsError reports an error result or a protocol error.
	IsError bool
	// Code is the code of a protocol error, or 0.
	Code int64
	// Text is the text of the error, or the text parts of the result joined by newlines.
	Text string
	// JSON is a tool's structured result, if it has one, with its keys sorted.
	JSON json.RawMessage
	// Problems lists what was wrong with the arguments.
	Problems []Problem
	// Questions holds the text of each question that the user was asked.
	Questions []string
	// Task reports that the call became a task, and that the client waited for it to end.
	Task bool
}

// Call calls a tool. The arguments are nil, JSON in a string or
// [json.RawMessage], or a map or struct for [json.Marshal]. A struct sends
// its zero fields too, so use a map or JSON to leave one to its default.
func (c *Client) Call(tool string, args any) Result {
	c.t.Helper()
	return c.call(c.client.Call, tool, args)
}

// CallAll is like [Client.Call], but follows the pages of a tool that has //mcp:page, and joins their
// items or text in one result. If a page is an error, the result is that error.
func (c *Client) CallAll(tool string, args any) Result {
	c.t.Helper()
	return c.call(c.client.CallAll, tool, args)
}

// Items returns the items on all the pages of a tool's list, read by [json.Unmarshal].
// It fails the test if a call fails.
func Items[T any](c *Client, tool string, args any) (items []T) {
	c.t.Helper()
	for item, err := range client.Items[T](c.context(new(Result)), c.client, tool, c.toJSON(args)) {
		if err != nil {
			c.t.Fatalf("following the pages of %s: %v", tool, err)
		}
		items = append(items, item)
	}
	return items
}

func (c *Client) call(send func(context.Context, string, json.RawMessage) (client.Result, error), tool string, args any) Result {
	c.t.Helper()
	var res Result
	polling := &taskwire.Polling{MaxInterval: 2 * time.Millisecond}
	out, err := send(taskwire.WithPolling(c.context(&res), polling), tool, c.toJSON(args))
	res.Task = polling.Started
	if err != nil {
		return c.withError(res, err)
	}
	res.IsError, res.Text = out.IsError, out.Text()
	if raw := out.Structured(); raw != nil {
		var sorted any
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		_ = decoder.Decode(&sorted) // The client has already parsed it.
		res.JSON, _ = json.Marshal(sorted)
	}
	_ = taskwire.Convert(out.Meta["mcpgen/problems"], &res.Problems) // Most results have none.
	return res
}

// Call calls a tool as [Client.Call] does, and returns its result as a T, read
// by [json.Unmarshal]. It fails the test if the call fails.
func Call[T any](c *Client, tool string, args any) (result T) {
	c.t.Helper()
	res := c.Call(tool, args)
	if res.IsError {
		c.t.Fatalf("%s failed: %s", tool, res.Text)
	}
	data := res.JSON
	var members map[string]json.RawMessage
	switch {
	case data == nil:
		data, _ = json.Marshal(res.Text) // A string cannot fail.
		if json.Unmarshal(data, new(T)) != nil && json.Valid([]byte(res.Text)) {
			data = []byte(res.Text) // The tool has //mcp:output text.
		}
	case json.Unmarshal(data, &members) == nil && len(members) == 1 && members["result"] != nil && isWrapped(reflect.TypeFor[T]()):
		data = members["result"]
	}
	if err := json.Unmarshal(data, &result); err != nil {
		c.t.Fatalf("the result of %s is not a %T: %v\n%s", tool, result, err, res.Text)
	}
	return result
}

// isWrapped reports whether a result of type t is sent as {"result": …}.
func isWrapped(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		return isWrapped(t.Elem())
	}
	_, json := reflect.PointerTo(t).MethodByName("UnmarshalJSON")
	_, text := reflect.PointerTo(t).MethodByName("UnmarshalText")
	return json || text || t.Kind() != reflect.Struct && t.Kind() != reflect.Map
}

// Read reads a resource. Binary contents are in Text as they are.
func (c *Client) Read(uri string) Result {
	c.t.Helper()
	var res Result
	out, err := c.client.Read(c.context(&res), uri)
	if err != nil {
		return c.withError(res, err)
	}
	var parts []string
	for _, part := range out.Contents {
		parts = append(parts, part.Text+string(part.Blob))
	}
	res.Text = strings.Join(parts, "\n")
	return res
}

// Prompt gets a prompt.
func (c *Client) Prompt(name string, args map[string]string) Result {
	c.t.Helper()
	var res Result
	out, err := c.client.Prompt(c.context(&res), name, args)
	if err != nil {
		return c.withError(res, err)
	}
	var parts []string
	for _, message := range out.Messages {
		if block, ok := message.Content.(*mcp.TextContent); ok {
			parts = append(parts, block.Text)
		}
	}
	res.Text = strings.Join(parts, "\n")
	return res
}

// Complete returns the suggestions for an argument of a prompt or a URI
// template, given what is typed so far and the other arguments.
func (c *Client) Complete(owner, argument, prefix string, others map[string]string) []string {
	c.t.Helper()
	ref := &mcp.CompleteReference{Type: "ref/prompt", Name: owner}
	if strings.Contains(owner, "{") {
		ref = &mcp.CompleteReference{Type: "ref/resource", URI: owner}
	}
	out, err := c.Session().Complete(c.t.Context(), &mcp.CompleteParams{
		Ref: ref, Argument: mcp.CompleteParamsArgument{Name: argument, Value: prefix}, Context: &mcp.CompleteContext{Arguments: others},
	})
	if err != nil {
		c.t.Fatalf("completing %s of %s: %v", argument, owner, err)
	}
	return out.Completion.Values
}

// answerKey is the context key for the function that answers one request's
// questions. Clients with different answers share a connection.
type answerKey struct{}

func answerFromContext(ctx context.Context, q client.Question) (any, error) {
	return ctx.Value(answerKey{}).(func(client.Question) (any, error))(q)
}

// context returns the context for a request whose questions c answers and records in res.
func (c *Client) context(res *Result) context.Context {
	return context.WithValue(c.t.Context(), answerKey{}, func(q client.Question) (any, error) {
		res.Questions = append(res.Questions, q.Text)
		parameter := q.Key[strings.Index(q.Key, ":")+1:] // A task prefixes the key with its round.
		if answer, ok := c.answers[parameter]; ok {
			return c.toJSON(answer), nil
		}
		var form struct{ Properties map[string]json.RawMessage }
		if _ = json.Unmarshal(q.Form, &form); c.confirm && len(form.Properties) == 0 {
			return nil, nil
		}
		return nil, client.ErrDeclined
	})
}

// withError adds a protocol error to res. Any other error fails the test.
func (c *Client) withError(res Result, err error) Result {
	c.t.Helper()
	refusal, ok := errors.AsType[*jsonrpc.Error](err)
	if !ok {
		c.t.Fatalf("the request failed: %v", err)
	}
	var data struct{ Problems []Problem }
	_ = json.Unmarshal(refusal.Data, &data) // Other errors have other data, or none.
	res.IsError, res.Code, res.Text, res.Problems = true, refusal.Code, refusal.Message, data.Problems
	return res
}

func (c *Client) toJSON(v any) json.RawMessage {
	c.t.Helper()
	switch s := v.(type) {
	case string:
		v = json.RawMessage(s)
	case []byte:
		v = json.RawMessage(s)
	}
	data, err := json.Marshal(v)
	if err != nil {
		c.t.Fatalf("not JSON: %v", err)
	}
	return data
}
