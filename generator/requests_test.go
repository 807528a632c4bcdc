package generator_test

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/generator/contract"
)

// printed prints a reply as JSON, or the error that ! expects.
func (s *scenario) printed(neg bool, reply any, err error) {
	if neg != (err != nil) {
		s.Fatalf("the error is %v", err)
	}
	if neg {
		fmt.Fprintln(s.Stderr(), err)
		return
	}
	s.Check(json.NewEncoder(s.Stdout()).Encode(reply))
}

func pairs(args []string) map[string]string {
	values := map[string]string{}
	for _, arg := range args {
		key, value, _ := strings.Cut(arg, "=")
		values[key] = value
	}
	return values
}

func (s *scenario) read(neg bool, args []string) {
	result, err := s.session.ReadResource(s.ctx, &mcp.ReadResourceParams{URI: args[0]})
	s.printed(neg, result, err)
}

func (s *scenario) prompt(neg bool, args []string) {
	result, err := s.session.GetPrompt(s.ctx, &mcp.GetPromptParams{Name: args[0], Arguments: pairs(args[1:])})
	s.printed(neg, result, err)
}

func (s *scenario) complete(neg bool, args []string) {
	params := &mcp.CompleteParams{
		Ref:     &mcp.CompleteReference{Type: "ref/prompt", Name: args[0]},
		Context: &mcp.CompleteContext{Arguments: pairs(args[2:])},
	}
	if strings.Contains(args[0], ":") {
		params.Ref = &mcp.CompleteReference{Type: "ref/resource", URI: args[0]}
	}
	params.Argument.Name, params.Argument.Value, _ = strings.Cut(args[1], "=")
	result, err := s.session.Complete(s.ctx, params)
	s.printed(neg, result, err)
}

// echoingUser answers every question with the question itself, in each text field of
// the form. It ticks every box, and takes the last of any choices.
func echoingUser(_ context.Context, req *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	answer := map[string]any{}
	schema, _ := req.Params.RequestedSchema.(map[string]any)
	properties, _ := schema["properties"].(map[string]any)
	for name, field := range properties {
		field, _ := field.(map[string]any)
		switch choices, _ := field["enum"].([]any); {
		case field["type"] == "boolean":
			answer[name] = true
		case len(choices) > 0:
			answer[name] = choices[len(choices)-1]
		default:
			answer[name] = req.Params.Message
		}
	}
	return &mcp.ElicitResult{Action: "accept", Content: answer}, nil
}

func (s *scenario) listed(bool, []string) {
	var file map[string]any
	s.Check(json.Unmarshal([]byte(s.ReadFile("mcp_contract.json")), &file))
	lists := map[string][]any{"tools": nil, "resources": nil, "resourceTemplates": nil, "prompts": nil}
	offers := s.session.InitializeResult().Capabilities
	if offers.Tools != nil {
		lists["tools"] = onTheWire(s, s.session.Tools(s.ctx, nil))
	}
	if offers.Resources != nil {
		lists["resources"] = onTheWire(s, s.session.Resources(s.ctx, nil))
		lists["resourceTemplates"] = onTheWire(s, s.session.ResourceTemplates(s.ctx, nil))
	}
	if offers.Prompts != nil {
		lists["prompts"] = onTheWire(s, s.session.Prompts(s.ctx, nil))
	}
	// Tools are listed in their published form, which only a comparison of contracts can match.
	saved := must(json.Marshal(map[string]any{"tools": append([]any{}, lists["tools"]...)}))
	if changes := contract.Compare(must(contract.Parse([]byte(s.ReadFile(contract.FileName)))), must(contract.Parse(saved))); changes != nil {
		s.Fatalf("the server's tools differ from the contract's: %v", changes)
	}
	delete(lists, "tools")
	for name, served := range lists {
		entries := file[name].([]any)
		if len(entries) != len(served) {
			s.Fatalf("%s: the contract has %d, the server %d", name, len(entries), len(served))
		}
		for _, entry := range entries {
			delete(entry.(map[string]any), "x-mcpgen")
			if !slices.ContainsFunc(served, func(e any) bool { return reflect.DeepEqual(e, entry) }) {
				s.Fatalf("%s: the contract has\n%v\nbut the server lists\n%v", name, entry, served)
			}
		}
	}
}

func onTheWire[T any](s *scenario, list iter.Seq2[T, error]) (entries []any) {
	for entry, err := range list {
		s.Check(err)
		data, err := json.Marshal(entry)
		s.Check(err)
		var generic any
		s.Check(json.Unmarshal(data, &generic))
		entries = append(entries, generic)
	}
	return entries
}
