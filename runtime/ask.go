package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
)

// maxInvalidAnswers is how many a call takes before it stops asking again.
const maxInvalidAnswers = 3

type question struct {
	bind.Question
	schema *codec.Schema
	form   json.RawMessage // the schema as a client is sent it
}

func newQuestions(decls []bind.Question) (questions []question) {
	for _, decl := range decls {
		questions = append(questions, question{decl, newSchema(decl.Schema), formSchema(decl.Schema)})
	}
	return questions
}

// inputRequired is the outcome of a call that needs more from the client.
type inputRequired struct {
	requests mcp.InputRequestMap
	state    string
}

func (*inputRequired) Error() string { return "more input is required" }

// conversation is one round of a call's questions. The server keeps nothing
// between rounds: what is settled travels with the client, signed, or stays in
// its task.
type conversation struct {
	d       *dispatcher
	e       *entry
	in      *input
	resumed bool
	state   struct {
		Answers map[string]json.RawMessage `json:"answers,omitempty"` // null: there will be none
		Asked   []string                   `json:"asked,omitempty"`
		Invalid int                        `json:"invalid,omitempty"`
		Own     []byte                     `json:"own,omitempty"` // the function's own state
	}
}

var noAnswer = json.RawMessage("null")

func (d *dispatcher) resume(e *entry, in *input) (*conversation, error) {
	c := &conversation{d: d, e: e, in: in, resumed: in.state != ""}
	if !c.resumed {
		return c, nil
	}
	payload, err := []byte(in.state), error(nil)
	if in.job == nil {
		payload, err = d.config.stateKey.Open(in.state, time.Now(), c.subject()...)
	}
	if err == nil {
		err = json.Unmarshal(payload, &c.state)
	}
	if err != nil {
		return nil, wire.Errorf(jsonrpc.CodeInvalidParams, "the requestState %v, so %s did not run; call it again without one", err, e.Name)
	}
	return c, nil
}

// subject is what state is bound to: the entry, the caller and the arguments,
// whatever their order and spacing.
func (c *conversation) subject() []string {
	var arguments any = c.in.strings
	if c.e.Kind == KindTool {
		dec := json.NewDecoder(bytes.NewReader(c.in.json))
		dec.UseNumber()
		arguments = nil
		_ = dec.Decode(&arguments) // they are valid, or absent
	}
	canonical, _ := json.Marshal(arguments)
	if string(canonical) == "null" {
		canonical = []byte("{}")
	}
	return append(c.in.caller.identity(), c.e.service.name, string(c.e.Kind), c.e.Name, string(canonical))
}

// identity tells one caller from another. It may hold a credential.
func (c Caller) identity() []string {
	credential := ""
	if c.ID == "" {
		credential = c.Header.Get("Authorization")
	}
	return []string{c.ID, strconv.FormatBool(c.Local), credential}
}

// settled returns the state for a task to start from: none if nothing was asked yet.
func (c *conversation) settled() []byte {
	if !c.resumed && c.state.Answers == nil {
		return nil
	}
	payload, _ := json.Marshal(c.state) // its JSON was decoded before
	return payload
}

func (c *conversation) suspend(requests mcp.InputRequestMap) *inputRequired {
	payload, _ := json.Marshal(c.state) // its JSON was decoded before
	if c.in.job != nil {
		return &inputRequired{requests, string(payload)}
	}
	return &inputRequired{requests, c.d.config.stateKey.Seal(payload, time.Now().Add(c.d.config.answerTimeout), c.subject()...)}
}

// pass sends on what the function itself asked for.
func (c *conversation) pass(own *inputRequired) error {
	c.state.Asked, c.state.Own = nil, []byte(own.state)
	return c.suspend(own.requests)
}

// forFunction returns the responses and the state that are the function's own.
func (c *conversation) forFunction() (mcp.InputResponseMap, string) {
	if len(c.state.Answers) < len(c.e.questions) {
		return nil, "" // it has not run yet
	}
	return c.in.responses, string(c.state.Own)
}

// ask puts the answers in req. It returns nil once every question is settled.
func (c *conversation) ask(ctx context.Context, req *bind.Request, args any) error {
	if c.e.questions == nil {
		return nil
	}
	req.Answers = map[string]any{}
	if c.state.Answers == nil {
		c.state.Answers = map[string]json.RawMessage{}
	}
	open := mcp.InputRequestMap{}
	for i := range c.e.questions {
		q := &c.e.questions[i]
		if answer, settled := c.state.Answers[q.Key]; settled {
			if problems := c.read(q, answer, req); problems != nil {
				return failf("An earlier answer is no longer valid, so %s did not run. Call it again.", c.e.Name)
			}
			continue
		}
		if slices.ContainsFunc(q.After, func(key string) bool { return c.state.Answers[key] == nil }) {
			continue
		}
		text, err := q.Text(ctx, req, args)
		if err != nil {
			return c.d.explain(ctx, c.e, err)
		}
		if text, err = c.settle(q, text, req); err != nil {
			return err
		}
		if text != "" {
			open[q.Key] = &mcp.ElicitParams{Mode: "form", Message: text, RequestedSchema: q.form}
		}
	}
	if len(open) == 0 {
		return nil
	}
	c.state.Asked = slices.Sorted(maps.Keys(open))
	return c.suspend(open)
}

// settle takes the client's response to q, and returns the text to ask with if
// the question is still open.
func (c *conversation) settle(q *question, text string, req *bind.Request) (string, error) {
	response, _ := c.in.responses[q.Key].(*mcp.ElicitResult)
	// A client may answer ahead a question that depends on no other.
	if expected := slices.Contains(c.state.Asked, q.Key) || !c.resumed && len(q.After) == 0; !expected {
		response = nil
	}
	answer := noAnswer
	switch {
	case text == "":
	case response == nil:
		if !q.Optional || showsForms(c.in.client.capabilities()) {
			return text, nil
		}
	case response.Action != "accept":
		if !q.Optional {
			return "", failf("The user declined, so %s did not run.", c.e.Name)
		}
	case q.Decode != nil:
		answer = answerJSON(response.Content)
		if problems := c.read(q, answer, req); problems != nil {
			_, list, _ := strings.Cut(problems.Text(q.Key), "\n")
			if c.state.Invalid++; c.state.Invalid == maxInvalidAnswers {
				return "", failf("The user's answer was not valid, so %s did not run.\n%s", c.e.Name, list)
			}
			return text + "\n\nPlease correct:\n" + list, nil
		}
	}
	c.state.Answers[q.Key] = answer
	return "", nil
}

func (c *conversation) read(q *question, answer json.RawMessage, req *bind.Request) *codec.Problems {
	if bytes.Equal(answer, noAnswer) {
		return nil
	}
	// Forms send "" for a field that was left empty.
	return codec.Decode(q.schema, answer, c.d.decoding(Additive), func(d *codec.Decoder) { req.Answers[q.Key] = q.Decode(d) })
}
