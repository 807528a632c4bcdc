// Package model imitates the APIs of Anthropic, OpenAI and Gemini, so that a test can play the model
// in a conversation with a real host. It checks no schema, as the vendors' APIs do.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Tool is a tool as a host describes it to the model.
type Tool struct {
	Name        string
	Namespace   string // only in OpenAI's API
	Description string
	Schema      json.RawMessage
	Strict      bool // the API would make the model follow the schema exactly
	TakesText   bool // its input is text, and not JSON
}

// Turn is a request that waits for the model's reply. Reply with Call or Finish, once.
type Turn struct {
	Body    []byte
	Tools   []Tool
	Results []string // the text of every tool result in the conversation, oldest first

	stream bool
	reply  chan *call
}

// call is a reply in which the model calls a tool. A nil call stands for finalAnswer.
type call struct {
	id        string
	tool      Tool
	arguments json.RawMessage
}

const finalAnswer = "Done."

// Call replies with a call of the tool. The host receives the numbers in arguments digit for digit.
func (t *Turn) Call(tool Tool, arguments string) {
	t.reply <- &call{fmt.Sprintf("call_%d", len(t.Results)+1), tool, json.RawMessage(arguments)}
}

// Finish replies with a text, which ends the conversation.
func (t *Turn) Finish() { t.reply <- nil }

// API is an HTTP handler for one conversation.
type API struct {
	*http.ServeMux
	turns    chan *Turn
	failures chan error
}

// New returns an API that has had no request.
func New() *API {
	a := &API{http.NewServeMux(), make(chan *Turn), make(chan error, 1)}
	a.Handle("POST /v1/messages", a.handler(readAnthropic, writeAnthropic))
	a.HandleFunc("POST /v1/messages/count_tokens", countAnthropicTokens)
	a.Handle("POST /v1/responses", a.handler(readOpenAI, writeOpenAI))
	a.Handle("POST /v1beta/models/{method}", a.handler(readGemini, writeGemini))
	return a
}

// Next waits for the host's next request.
func (a *API) Next(ctx context.Context) (*Turn, error) {
	select {
	case turn := <-a.turns:
		return turn, nil
	case err := <-a.failures:
		return nil, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (a *API) handler(read func(*http.Request, *Turn) error, write func(http.ResponseWriter, *Turn, *call)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		turn := &Turn{reply: make(chan *call, 1)}
		var err error
		if turn.Body, err = io.ReadAll(r.Body); err == nil {
			err = read(r, turn)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			select {
			case a.failures <- fmt.Errorf("cannot read the request to %s: %w", r.URL.Path, err):
			default:
			}
			return
		}
		if len(turn.Tools) == 0 { // a request on the side, such as for the conversation's title
			write(w, turn, nil)
			return
		}
		select {
		case a.turns <- turn:
		case <-r.Context().Done():
			return
		}
		select {
		case reply := <-turn.reply:
			write(w, turn, reply)
		case <-r.Context().Done():
		}
	}
}

// object is a JSON object in a reply.
type object = map[string]any

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the test notices a host that has gone
}

// writeEvents writes server-sent events. An event with a type is named after it.
func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		data, err := json.Marshal(event)
		if err != nil {
			panic(err) // a test gave arguments that are not JSON
		}
		if name, ok := event["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

// text reads content that is either a string or a list of blocks with text.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text string }
	if json.Unmarshal(data, &blocks) != nil {
		return json.Unmarshal(data, (*string)(t))
	}
	lines := make([]string, len(blocks))
	for i, block := range blocks {
		lines[i] = block.Text
	}
	*t = text(strings.Join(lines, "\n"))
	return nil
}
