package runtime

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/transport"
	"github.com/mcpgen/mcpgen/runtime/bind"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/confirmation"
	"github.com/mcpgen/mcpgen/runtime/internal/rate"
	"github.com/mcpgen/mcpgen/runtime/internal/seal"
)

// maxInvalidAnswers is how many invalid answers a call takes before it stops asking again.
const maxInvalidAnswers = 3

type question struct {
	bind.Question
	schema *codec.Schema
	form   json.RawMessage // the schema as a client is sent it
}

func newQuestions(decls []bind.Question) (questions []question) {
	for _, decl := range decls {
		questions = append(questions, question{decl, newSchema(decl.Schema), json.RawMessage(cmp.Or(decl.Form, confirmation.Form))})
	}
	return questions
}

func (q *question) isConfirmation() bool { return q.Read == nil }

// whyNotRun returns the reason why response keeps the function from running, or "".
func (q *question) whyNotRun(response *mcp.ElicitResult) string {
	confirmed, isAnswered := response.Content[confirmation.Field].(bool)
	switch {
	case q.Optional:
		return ""
	case response.Action == "decline", response.Action == "accept" && q.isConfirmation() && isAnswered && !confirmed:
		return "The user declined"
	case response.Action != "accept":
		return "No answer was given (the question was dismissed, or there is no user to ask)"
	}
	return ""
}

// maxRounds is how often a client is asked for more input within one call.
const maxRounds = 10

// conversation is the state of a call's questions. The server keeps nothing while
// a client of 2026-07-28 is away. What is settled travels with the client, signed,
// or stays in its task.
type conversation struct {
	// What a client sends when it calls again with answers.
	responses mcp.InputResponseMap
	sentState string

	isResumed bool
	isCounted bool // an earlier round has counted against the rates
	state     struct {
		Answers map[string]json.RawMessage `json:"answers,omitempty"` // null means that there will be none
		Asked   []string                   `json:"asked,omitempty"`
		Invalid int                        `json:"invalid,omitempty"`
		Own     []byte                     `json:"own,omitempty"` // the function's own state
		HasRun  bool                       `json:"ran,omitempty"`
		Rounds  int                        `json:"rounds,omitempty"`
		Nonce   string                     `json:"nonce,omitempty"` // tells two calls with the same arguments apart
	}
}

// conversation makes one on first use, since few calls need any.
func (req *request) conversation() *conversation {
	if req.talk == nil {
		req.talk = new(conversation)
	}
	return req.talk
}

// takeResponses keeps what the client has sent of an earlier round, if anything.
func (req *request) takeResponses(responses mcp.InputResponseMap, state string) {
	if responses != nil || state != "" {
		req.talk = &conversation{responses: responses, sentState: state}
	}
}

var noAnswer = json.RawMessage("null")

// resume reads the state that came with a request, if any did.
func (k *call) resume() *reply {
	talk := k.talk
	if talk == nil || talk.sentState == "" {
		return nil
	}
	payload, err := []byte(talk.sentState), error(nil)
	if k.job == nil {
		payload, err = k.config.stateKey.Open(talk.sentState, time.Now(), k.subject()...)
	}
	if err == nil {
		err = json.Unmarshal(payload, &talk.state)
	}
	if err != nil {
		return invalidParams("the requestState %v, so %s did not run; call it again without one", err, k.entry.Name)
	}
	talk.isResumed = true
	// A state that is used again, or for too many rounds, counts as a new call.
	if k.job == nil && (k.config.rate.Calls > 0 || k.entry.rate.Calls > 0) {
		once := rate.Limit{Calls: 1, Per: k.config.answerTimeout}
		talk.isCounted = talk.state.Rounds%maxRounds != 0 && k.rates.Take(rate.Key{Kind: "state", Name: string(payload)}, once, time.Now()) == 0
	}
	return nil
}

// subject is what state is bound to: the caller, the entry and the arguments.
func (k *call) subject() []string {
	arguments := k.json
	switch k.kind {
	case KindResource:
		arguments, _ = json.Marshal(k.name)
	case KindPrompt:
		arguments, _ = json.Marshal(k.strings)
	}
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = []byte("{}")
	}
	return append(k.caller().identity(), k.entry.service.name, string(k.kind), k.entry.Name, seal.Digest(arguments))
}

// settled returns the state for a task to start from, which is nil if nothing was asked yet.
func (c *conversation) settled() []byte {
	if !c.isResumed && c.state.Answers == nil {
		return nil
	}
	payload, _ := json.Marshal(c.state) // its JSON was decoded before
	return payload
}

// askForFunction returns the reply for what the function itself has asked for.
func (c *conversation) askForFunction(questions mcp.InputRequestMap, state string) *reply {
	c.state.Asked, c.state.Own, c.state.HasRun = nil, []byte(state), true
	return &reply{outcome: OutcomeAsked, questions: questions}
}

// sendQuestions gets a reply's questions to the client. It returns nil if it has
// the answers, and the call is to go on with another round.
func (k *call) sendQuestions(ctx context.Context, rep *reply, round int) *reply {
	e, talk := k.entry, k.conversation()
	switch lacking := lacks(k.client.capabilities(), rep.questions); {
	case k.method == methodSubscribe:
		return refused(OutcomeFailed, errAsksFirst)
	case len(lacking) > 0:
		// A tool with //mcp:ask has a result for such a client, as it has for a user who
		// declines. Hosts show that to the model, whereas some hide a protocol error.
		hasResult := k.kind == KindTool && len(talk.state.Asked) > 0
		return cannotAsk(e, lacking, k.isNewer && !hasResult)
	case k.isNewer:
		talk.state.Rounds++
		talk.state.Nonce = rand.Text()[:12]
		payload, _ := json.Marshal(talk.state) // its JSON was decoded before
		rep.state = string(payload)
		if k.job == nil {
			rep.state = k.config.stateKey.Seal(payload, time.Now().Add(k.config.answerTimeout), k.subject()...)
		}
		return rep
	case round == maxRounds:
		return failed("%s still needed more input after %d rounds, and was given up.", e.Name, maxRounds)
	}
	talk.isResumed, talk.isCounted = true, true
	return k.askOlderClient(ctx, rep.questions)
}

// ask puts the answers in the function's request. It returns nil once every question is settled.
func (k *call) ask(ctx context.Context, e *entry, in *bind.Request, args any) *reply {
	if e.questions == nil {
		return nil
	}
	state := &k.conversation().state
	in.Answers = map[string]any{}
	if state.Answers == nil {
		state.Answers = map[string]json.RawMessage{}
	}
	open := mcp.InputRequestMap{}
	for i := range e.questions {
		q := &e.questions[i]
		if answer, settled := state.Answers[q.Key]; settled {
			if problems := k.readAnswer(q, answer, in); problems != nil {
				return failed("An earlier answer is no longer valid, so %s did not run. Call it again.", e.Name)
			}
			continue
		}
		if slices.ContainsFunc(q.After, func(key string) bool { return state.Answers[key] == nil }) {
			continue
		}
		text, err := q.Text(ctx, in, args)
		if err != nil {
			return k.explain(ctx, e, err)
		}
		text, rep := k.settle(q, text, in)
		if rep != nil {
			return rep
		}
		if text != "" {
			open[q.Key] = &mcp.ElicitParams{Mode: "form", Message: text, RequestedSchema: q.form}
		}
	}
	if len(open) == 0 {
		return nil
	}
	state.Asked = slices.Sorted(maps.Keys(open))
	return &reply{outcome: OutcomeAsked, questions: open}
}

// settle takes the client's response to q, and returns the text to ask with if
// the question is still open.
func (k *call) settle(q *question, text string, in *bind.Request) (string, *reply) {
	state := &k.conversation().state
	response, _ := k.conversation().responses[q.Key].(*mcp.ElicitResult)
	// A client may answer a question that depends on no other before it is asked.
	if expected := slices.Contains(state.Asked, q.Key) || !k.conversation().isResumed && len(q.After) == 0; !expected {
		response = nil
	}
	answer := noAnswer
	switch {
	case text == "":
	case response == nil:
		if !q.Optional || showsForms(k.client.capabilities()) {
			return text, nil
		}
	case q.whyNotRun(response) != "":
		return "", failed("%s, so %s did not run.", q.whyNotRun(response), k.entry.Name)
	case response.Action == "accept":
		var problems string
		answer, problems = k.takeAnswer(q, response.Content, in)
		if k.isOutOfMemory {
			return "", refused(OutcomeBusy, transport.ErrBusy)
		}
		if problems != "" {
			state.Invalid++
			if state.Invalid == maxInvalidAnswers {
				return "", failed("The user's answer was not valid, so %s did not run.\n%s", k.entry.Name, problems)
			}
			return text + "\n\nPlease correct:\n" + problems, nil
		}
	}
	state.Answers[q.Key] = answer
	return "", nil
}

// takeAnswer reads the content of an accepted form. It returns the answer to keep
// in the state, or else a list of what is wrong with it.
func (k *call) takeAnswer(q *question, content map[string]any, in *bind.Request) (answer json.RawMessage, problems string) {
	if q.isConfirmation() {
		if confirmed, _ := content[confirmation.Field].(bool); !confirmed {
			return nil, "- " + confirmation.Field + ": must be true or false"
		}
		return noAnswer, ""
	}
	answer, _ = json.Marshal(content) // it came from JSON
	if found := k.readAnswer(q, answer, in); found != nil {
		_, problems, _ = strings.Cut(found.Text(q.Key), "\n")
	}
	return answer, problems
}

func (k *call) readAnswer(q *question, answer json.RawMessage, in *bind.Request) *codec.Problems {
	if bytes.Equal(answer, noAnswer) {
		return nil
	}
	// Even if arguments are strict, a form sends "" for an empty field, and a string for a chosen number.
	opts := k.decoding(Additive)
	opts.Repair, opts.Client = codec.RepairBlanks, formNumbers{}
	return codec.Decode(q.schema, answer, opts, func(d *codec.Decoder) { in.Answers[q.Key] = q.Decode(d) })
}
