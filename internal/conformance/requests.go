package main

// No directive asks for sampling, roots or a form with titled choices. These
// tools return the SDK's input requests, and run again with the responses. The
// runtime checks the client's capabilities, and sends the requests itself to older clients.

import (
	_ "embed" // for the form
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Sample passes a prompt to the client's model.
//
//mcp:tool test_sampling
func Sample(req *mcp.CallToolRequest, prompt string) (*mcp.CallToolResult, error) {
	return requestInputs(req, mcp.InputRequestMap{"reply": sampling(prompt)})
}

// Capital puts a question of geography to the client's model.
//
//mcp:tool test_input_required_result_sampling
func Capital(req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return requestInputs(req, mcp.InputRequestMap{"capital_question": sampling("What is the capital of France?")})
}

// NeedSampling is refused to a client that has no model to ask.
//
//mcp:tool test_missing_capability
func NeedSampling(req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return Sample(req, "Are you there?")
}

// Roots asks which folders the client has open.
//
//mcp:tool test_input_required_result_list_roots
func Roots(req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return requestInputs(req, mcp.InputRequestMap{"client_roots": roots()})
}

// AskEveryone asks the user, the model and the client in one round.
//
//mcp:tool test_input_required_result_multiple_inputs
func AskEveryone(req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return requestInputs(req, mcp.InputRequestMap{
		"user_name":    form("What is your name?", nameForm),
		"greeting":     sampling("Generate a greeting"),
		"client_roots": roots(),
	})
}

// AskWhoeverCan asks the user and the model, leaving out whichever the client cannot reach.
//
//mcp:tool test_input_required_result_capabilities
func AskWhoeverCan(req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	requests := mcp.InputRequestMap{}
	client := req.ClientCapabilities()
	if client != nil && client.Elicitation != nil {
		requests["user_name"] = form("What is your name?", nameForm)
	}
	if client != nil && client.Sampling != nil { //nolint:staticcheck // This is deprecated, but still in the protocol.
		requests["greeting"] = sampling("Generate a greeting")
	}
	return requestInputs(req, requests)
}

// AskChoices shows every kind of choice that a form can have.
//
//mcp:tool test_elicitation_sep1330_enums
func AskChoices(req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return requestInputs(req, mcp.InputRequestMap{"choices": form("Make your choices.", choicesForm)})
}

// requestInputs returns the input requests until each has a response, and then returns the responses as text.
func requestInputs(req *mcp.CallToolRequest, requests mcp.InputRequestMap) (*mcp.CallToolResult, error) {
	for key := range requests {
		if req.Params.InputResponses[key] == nil {
			return &mcp.CallToolResult{InputRequests: requests}, nil
		}
	}
	responses, err := json.Marshal(req.Params.InputResponses)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(responses)}}}, nil
}

const nameForm = `{"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}`

//go:embed choices.json
var choicesForm string

func form(message, schema string) mcp.InputRequest {
	return &mcp.ElicitParams{Message: message, RequestedSchema: json.RawMessage(schema)}
}

//nolint:staticcheck // This is deprecated, but still in the protocol.
func sampling(prompt string) mcp.InputRequest {
	return &mcp.CreateMessageParams{
		Messages:  []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: prompt}}},
		MaxTokens: 100,
	}
}

//nolint:staticcheck // This is deprecated, but still in the protocol.
func roots() mcp.InputRequest { return &mcp.ListRootsParams{} }
