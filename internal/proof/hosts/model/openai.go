package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

// openAITool is a function, or a namespace of functions, in the Responses API.
type openAITool struct {
	Type, Name, Description string
	Parameters              json.RawMessage
	Strict                  bool
	Tools                   []openAITool
}

// toolSearch is the type of the tool by which a model asks Codex for the definitions of others.
const toolSearch = "tool_search"

func (t *Turn) addOpenAITools(namespace string, tools []openAITool) {
	for _, tool := range tools {
		switch tool.Type {
		case "function":
			t.Tools = append(t.Tools, Tool{Name: tool.Name, Namespace: namespace, Description: tool.Description, Schema: tool.Parameters, Strict: tool.Strict})
		case "custom":
			t.Tools = append(t.Tools, Tool{Name: tool.Name, Namespace: namespace, Description: tool.Description, TakesText: true})
		case toolSearch:
			t.Tools = append(t.Tools, Tool{Name: toolSearch})
		case "namespace":
			t.addOpenAITools(tool.Name, tool.Tools)
		}
	}
}

func readOpenAI(_ *http.Request, turn *Turn) error {
	var request struct {
		Stream bool
		Tools  []openAITool
		Input  []struct {
			Type   string
			Output text
			Tools  []openAITool
		}
	}
	if err := json.Unmarshal(turn.Body, &request); err != nil {
		return err
	}
	turn.stream = request.Stream
	turn.addOpenAITools("", request.Tools)
	for _, item := range request.Input {
		turn.addOpenAITools("", item.Tools)
		if strings.HasSuffix(item.Type, "_output") {
			turn.Results = append(turn.Results, string(item.Output))
		}
	}
	return nil
}

func writeOpenAI(w http.ResponseWriter, turn *Turn, reply *call) {
	id := "final"
	item := object{
		"type": "message", "id": "msg_" + id, "status": "completed", "role": "assistant",
		"content": []object{{"type": "output_text", "text": finalAnswer, "annotations": []object{}}},
	}
	if reply != nil {
		id = reply.id
		item = object{
			"type": "function_call", "id": "fc_" + id, "status": "completed",
			"call_id": id, "name": reply.tool.Name, "arguments": string(reply.arguments),
		}
		if reply.tool.TakesText {
			item = object{"type": "custom_tool_call", "status": "completed", "call_id": id, "name": reply.tool.Name, "input": string(reply.arguments)}
		}
		if reply.tool.Namespace != "" {
			item["namespace"] = reply.tool.Namespace
		}
		if reply.tool.Name == toolSearch {
			item = object{"type": toolSearch + "_call", "status": "completed", "execution": "client", "call_id": id, "arguments": reply.arguments}
		}
	}
	response := object{
		"id": "resp_" + id, "object": "response", "created_at": 1, "model": "scripted", "status": "completed",
		"output": []object{item}, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
	}
	if !turn.stream {
		writeJSON(w, response)
		return
	}
	writeEvents(w,
		object{"type": "response.created", "response": response},
		object{"type": "response.output_item.added", "output_index": 0, "item": item},
		object{"type": "response.output_item.done", "output_index": 0, "item": item},
		object{"type": "response.completed", "response": response},
	)
}
