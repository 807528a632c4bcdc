package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/internal/testservice"
	"github.com/mcpgen/mcpgen/runtime/runtimetest"
)

// answering is a user who takes action, confirms, and fills in the first word of any other question.
func answering(asked *[]string, action string) func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	var mu sync.Mutex
	return func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		mu.Lock()
		defer mu.Unlock()
		if asked != nil {
			*asked = append(*asked, req.Params.Message)
		}
		if strings.Contains(toJSON(req.Params.RequestedSchema), `"confirm"`) {
			return &mcp.ElicitResult{Action: action, Content: object{"confirm": true}}, nil
		}
		word := strings.ToLower(strings.Trim(strings.Fields(req.Params.Message)[0], "?,"))
		return &mcp.ElicitResult{Action: action, Content: object{"text": word}}, nil
	}
}

func TestFunctionRunsOnceAfterItsQuestions(t *testing.T) {
	withClients(t, func(t *testing.T, _ *runtime.Server, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		var asked []string
		willing := connect(&mcp.ClientOptions{ElicitationHandler: answering(&asked, "accept")})
		equal(t, callText(t, willing, "survey", nil), "run 1 name=name town=town colour=colour")
		slices.Sort(asked[:2])
		equal(t, fmt.Sprint(asked), "[Name? Town? Colour, name?]")

		asked = nil
		contains(t, callText(t, willing, "delete", object{"n": -1}), "Invalid arguments")
		equal(t, callText(t, willing, "delete", object{"n": 0}), "run 2")
		equal(t, callText(t, willing, "delete", object{"text": "it"}), "run 3")
		equal(t, callText(t, willing, "rename", object{"text": "a\nb"}), "Done.")
		equal(t, fmt.Sprint(asked), "[Delete it? Rename a b?]")

		for action, why := range map[string]string{
			"decline": "The user declined",
			"cancel":  "No answer was given (the question was dismissed, or there is no user to ask)",
		} {
			unwilling := connect(&mcp.ClientOptions{ElicitationHandler: answering(nil, action)})
			equal(t, callText(t, unwilling, "survey", nil), why+", so survey did not run.")
			equal(t, callText(t, unwilling, "delete", nil), why+", so delete did not run.")
		}
		unable := connect(nil)
		contains(t, callText(t, unable, "delete", nil), "this client cannot ask for (no elicitation)")

		equal(t, callText(t, unable, "tip", nil), "run 4")
		equal(t, callText(t, connect(&mcp.ClientOptions{ElicitationHandler: answering(nil, "decline")}), "tip", nil), "run 5")
		equal(t, callText(t, willing, "tip", nil), "run 6 note=any")

		prompt, err := willing.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "toned"})
		equal(t, err, nil)
		contains(t, toJSON(prompt), "Review 1 of tone")
	})
}

func TestConfirmationNeedsAnExplicitYes(t *testing.T) {
	withClients(t, func(t *testing.T, _ *runtime.Server, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		var form struct {
			Properties map[string]object
			Required   []string
		}
		answer := func(content object) string {
			return callText(t, connect(&mcp.ClientOptions{ElicitationHandler: func(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				equal(t, json.Unmarshal([]byte(toJSON(req.Params.RequestedSchema)), &form), nil)
				return &mcp.ElicitResult{Action: "accept", Content: content}, nil
			}}), "delete", nil)
		}
		contains(t, answer(nil), "delete did not run.\n- confirm: must be true or false")
		equal(t, answer(object{"confirm": false}), "The user declined, so delete did not run.")
		equal(t, answer(object{"confirm": true}), "run 1")
		field := form.Properties["confirm"]
		equal(t, fmt.Sprintln(len(form.Properties), form.Required, field["type"], field["default"]), "1 [confirm] boolean <nil>\n")
	})
}

func TestConfirmationIsAskedAgainUnlessItIsABoolean(t *testing.T) {
	handler := runtime.NewServer(testservice.Everything()).Handler()
	for _, content := range []any{nil, object{}, object{"confirm": nil}, object{"confirm": "false"}, object{"confirm": 1}, object{"ok": true}} {
		reply := serveDirectly(t.Context(), handler, "tools/call", object{
			"name": "delete", "_meta": object{mcp.MetaKeyClientCapabilities: object{"elicitation": object{}}},
			"inputResponses": object{"confirm": object{"action": "accept", "content": content}},
		})
		contains(t, reply.Body.String(), `"input_required"`, "Please correct")
	}
}

func TestFunctionsOwnInputRequests(t *testing.T) {
	withClients(t, func(t *testing.T, _ *runtime.Server, connect func(*mcp.ClientOptions) *mcp.ClientSession) {
		//nolint:staticcheck // sampling is deprecated, and still in the protocol
		session := connect(&mcp.ClientOptions{CreateMessageHandler: func(_ context.Context, req *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "bard", Content: req.Params.Messages[0].Content}, nil
		}})
		equal(t, callText(t, session, "sample", nil), "mine bard")
		contains(t, callText(t, connect(nil), "sample", nil), "(no sampling)")
	})
}

func TestInvalidAnswerIsAskedForAgain(t *testing.T) {
	c := runtimetest.New(t, testservice.Everything())
	res := c.Answering("note", `{"text":"NO"}`).Call("tip", nil)
	contains(t, res.Text, "The user's answer was not valid, so tip did not run.", "text: must match")
	equal(t, len(res.Questions), 3)
	contains(t, res.Questions[1], "Any note?\n\nPlease correct:\n- text: must match")

	contains(t, c.Answering("note", `{"text":"a","n":9007199254740993}`).Call("tip", nil).Text, "was not valid", "a number this large is rounded on its way here; got 9007199254740992")
	equal(t, c.Answering("note", `{"text":"a","n":""}`).Call("tip", nil).Text, "run 1 note=a")
}

func TestStateIsBoundToCallerArgumentsKeyAndTime(t *testing.T) {
	key := runtime.WithStateKey([]byte(strings.Repeat("k", 32)))
	newClient := func(opts ...runtime.Option) *runtimetest.Client {
		return runtimetest.New(t, testservice.Everything(), opts...)
	}
	accept := func(keys ...string) mcp.InputResponseMap {
		responses := mcp.InputResponseMap{}
		for _, key := range keys {
			responses[key] = &mcp.ElicitResult{Action: "accept", Content: object{"text": "yes"}}
		}
		return responses
	}
	round := func(c *runtimetest.Client, tool, args, state string, responses mcp.InputResponseMap) (text, next string) {
		res, err := c.Session().CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args), RequestState: state, InputResponses: responses})
		if err != nil {
			return err.Error(), ""
		}
		return toJSON(res), res.RequestState
	}
	const args, refused = `{"text":"a","n":1}`, "the requestState was changed, or belongs to another caller"
	ada := runtime.Caller{ID: "ada"}
	c := newClient(key).As(ada)

	first, state := round(c, "survey", args, "", nil)
	contains(t, first, `"name":{`, `"town":{`, `"required":["text"]`)
	lacks(t, first, "colour")
	lacks(t, first, "pattern")
	second, state := round(c, "survey", args, state, accept("name", "town", "colour"))
	contains(t, second, "Colour, yes?") // it had not been asked

	for _, test := range []struct {
		c                       *runtimetest.Client
		tool, args, state, want string
	}{
		{c, "survey", args, state + "A", refused},
		{c, "survey", args, "!", refused},
		{c, "survey", `{"text":"b","n":1}`, state, refused},
		{c, "tip", args, state, refused},
		{c.As(runtime.Caller{ID: "bob"}), "survey", args, state, refused},
		{newClient().As(ada), "survey", args, state, refused},
		{c, "survey", args, "", "input_required"},
		{newClient(key).As(ada), "survey", `{"n":1, "text":"a"}`, state, "run 1 name=yes town=yes colour=yes"},
	} {
		got, _ := round(test.c, test.tool, test.args, test.state, accept("colour"))
		contains(t, got, test.want)
	}

	holding := func(token string) *runtimetest.Client {
		return c.As(runtime.Caller{Header: http.Header{"Authorization": {token}}})
	}
	_, state = round(holding("one"), "delete", args, "", nil)
	got, _ := round(holding("two"), "delete", args, state, accept("confirm"))
	contains(t, got, refused)

	synctest.Test(t, func(t *testing.T) {
		handler := runtime.NewServer(testservice.Everything(), runtime.WithAnswerTimeout(time.Minute)).Handler()
		canAsk := object{mcp.MetaKeyClientCapabilities: object{"elicitation": object{}}}
		params := object{"name": "delete", "arguments": json.RawMessage(args), "_meta": canAsk}
		var asked struct{ Result struct{ RequestState string } }
		equal(t, json.Unmarshal(serveDirectly(t.Context(), handler, "tools/call", params).Body.Bytes(), &asked), nil)
		time.Sleep(2 * time.Minute)
		params["requestState"], params["inputResponses"] = asked.Result.RequestState, accept("confirm")
		contains(t, serveDirectly(t.Context(), handler, "tools/call", params).Body.String(), "the requestState has expired, so delete did not run")
	})
}

func TestOlderClientThatNeverAnswers(t *testing.T) {
	srv := runtime.NewServer(testservice.Everything(), runtime.WithAnswerTimeout(20*time.Millisecond))
	session := connect(t, pipe(t, srv), older, &mcp.ClientOptions{ElicitationHandler: func(ctx context.Context, _ *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}})
	equal(t, callText(t, session, "delete", nil), "delete did not go ahead: no answer came within 20ms.")
}

func TestMissingCapabilityOnTheWire(t *testing.T) {
	t.Parallel()
	p := start(t, "http", newer, "everything")
	reply := p.call("sample", nil)
	equal(t, reply.status, http.StatusBadRequest)
	contains(t, reply.raw, `"code":-32021`, `"data":{"requiredCapabilities":{"sampling":{}}}`)
	contains(t, p.ask("prompts/get", object{"name": "toned"}).raw, `"code":-32021`, `{"elicitation":{"form":{}}}`)
	equal(t, p.call("delete", nil).text(), "failed: delete did not go ahead: it needs an answer that this client cannot ask for (no elicitation).")
}
