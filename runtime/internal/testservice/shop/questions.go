package shop

import (
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The methods in this file are tools only in the services that add questions to them.

// Answer is the form of every question.
type Answer struct {
	Text string `json:"text" jsonschema:"pattern=^[a-z]+$"`
	N    int    `json:"n,omitempty"`
}

// nextRun numbers the runs, so that a test notices one too many.
func (s *Shop) nextRun() string { return fmt.Sprint("run ", s.runs.Add(1)) }

// Delete runs after a confirmation.
func (s *Shop) Delete(Args) string { return s.nextRun() }

// DeleteQuestion is the confirmation of Delete. There is none when n is 0.
func DeleteQuestion(in Args) string {
	if in.N == 0 {
		return ""
	}
	return "Delete " + in.Text + "?"
}

// Tip runs with or without its answer.
func (s *Shop) Tip(_ Args, note *Answer) string {
	if note == nil {
		return s.nextRun()
	}
	return s.nextRun() + " note=" + note.Text
}

// Survey needs three answers.
func (s *Shop) Survey(_ Args, name, town, colour Answer) string {
	return fmt.Sprintf("%s name=%s town=%s colour=%s", s.nextRun(), name.Text, town.Text, colour.Text)
}

// Sample makes an input request of its own, and reports its state and the reply.
//
//nolint:staticcheck // Sampling is deprecated, but still in the protocol.
func (*Shop) Sample(req *mcp.CallToolRequest, _ Args) *mcp.CallToolResult {
	if reply, ok := req.Params.InputResponses["poem"].(*mcp.CreateMessageWithToolsResult); ok {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: req.Params.RequestState + " " + reply.Model}}}
	}
	return &mcp.CallToolResult{RequestState: "mine", InputRequests: mcp.InputRequestMap{
		"poem": &mcp.CreateMessageParams{MaxTokens: 9, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: "A poem."}}}},
	}}
}
