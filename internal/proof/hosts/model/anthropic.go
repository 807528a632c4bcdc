package model

import (
	"bytes"
	"encoding/json"
	"net/http"
)

func readAnthropic(_ *http.Request, turn *Turn) error {
	var request struct {
		Stream bool
		Tools  []struct {
			Name, Description string
			InputSchema       json.RawMessage `json:"input_schema"`
		}
		Messages []struct{ Content json.RawMessage }
	}
	if err := json.Unmarshal(turn.Body, &request); err != nil {
		return err
	}
	turn.stream = request.Stream
	for _, tool := range request.Tools {
		turn.Tools = append(turn.Tools, Tool{Name: tool.Name, Description: tool.Description, Schema: tool.InputSchema})
	}
	for _, message := range request.Messages {
		if !bytes.HasPrefix(message.Content, []byte("[")) {
			continue // plain text
		}
		var blocks []struct {
			Type    string
			Content text
		}
		if err := json.Unmarshal(message.Content, &blocks); err != nil {
			return err
		}
		for _, block := range blocks {
			if block.Type == "tool_result" {
				turn.Results = append(turn.Results, string(block.Content))
			}
		}
	}
	return nil
}

func writeAnthropic(w http.ResponseWriter, turn *Turn, reply *call) {
	id, stopReason := "msg_final", "end_turn"
	block, delta := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": finalAnswer}
	if reply != nil {
		id, stopReason = "msg_"+reply.id, "tool_use"
		block = object{"type": "tool_use", "id": "toolu_" + reply.id, "name": reply.tool.Name, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": string(reply.arguments)}
	}
	if !turn.stream {
		http.Error(w, "this API only streams", http.StatusBadRequest)
		return
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	writeEvents(w,
		object{"type": "message_start", "message": object{
			"id": id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage,
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stopReason}, "usage": usage},
		object{"type": "message_stop"},
	)
}

// countAnthropicTokens answers Claude Code when it asks whether a result is too large. JSON takes
// about three bytes a token.
func countAnthropicTokens(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, object{"input_tokens": r.ContentLength / 3})
}
