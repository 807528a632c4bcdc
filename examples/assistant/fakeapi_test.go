package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"regexp"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
)

const fakeKey = "made-up-key"

// A fakeAPI serves the Messages API on loopback. A test acts as the model: it
// receives each request and supplies the reply.
type fakeAPI struct {
	requests chan anthropic.MessageNewParams
	replies  chan reply
}

type reply struct {
	stop    anthropic.StopReason
	content []anthropic.ContentBlockParamUnion
}

// newFakeAPI also returns a client that knows no other address or key.
func newFakeAPI(t *testing.T) (*fakeAPI, anthropic.Client) {
	s := &fakeAPI{make(chan anthropic.MessageNewParams, 1), make(chan reply, 1)}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) {
		request, err := readRequest(r)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		s.requests <- request
		select {
		case next := <-s.replies:
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(next.encode(t, request.Model))
		case <-r.Context().Done():
		}
	})
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	return s, anthropic.NewClient(option.WithoutEnvironmentDefaults(),
		option.WithBaseURL(web.URL), option.WithAPIKey(fakeKey), option.WithMaxRetries(0))
}

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// readRequest refuses a request with a field that the SDK's types lack.
func readRequest(r *http.Request) (request anthropic.MessageNewParams, err error) {
	if r.Header.Get("X-Api-Key") != fakeKey || r.Header.Get("Authorization") != "" {
		return request, fmt.Errorf("want no credential but %q", fakeKey)
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return request, err
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return request, err
	}
	again, err := json.Marshal(request)
	if err != nil {
		return request, err
	}
	var sent, held any
	if json.Unmarshal(body, &sent) != nil || json.Unmarshal(again, &held) != nil || !reflect.DeepEqual(sent, held) {
		return request, fmt.Errorf("the SDK's types read\n%s\nas\n%s", body, again)
	}
	for _, tool := range request.Tools {
		if !toolName.MatchString(tool.OfTool.Name) {
			return request, fmt.Errorf("the tool name %q does not match %s", tool.OfTool.Name, toolName)
		}
	}
	return request, nil
}

// encode fails the test if the reply has a field that the SDK's types lack.
func (r reply) encode(t *testing.T, model anthropic.Model) []byte {
	body, err := json.Marshal(map[string]any{
		"id": "msg_1", "type": "message", "role": "assistant", "model": model,
		"content": r.content, "stop_reason": r.stop,
		"usage": map[string]int{"input_tokens": 1, "output_tokens": 1},
	})
	var message anthropic.Message
	if err != nil || json.Unmarshal(body, &message) != nil || len(message.JSON.ExtraFields) > 0 || !message.JSON.Content.Valid() {
		t.Errorf("%s is not an anthropic.Message (%v)", body, err)
	}
	return body
}
