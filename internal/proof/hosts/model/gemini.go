package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

func readGemini(r *http.Request, turn *Turn) error {
	var request struct {
		Tools []struct {
			FunctionDeclarations []struct {
				Name, Description    string
				ParametersJSONSchema json.RawMessage
			}
		}
		Contents []struct {
			Parts []struct {
				FunctionResponse *struct {
					Response struct{ Output, Error string }
				}
			}
		}
	}
	if err := json.Unmarshal(turn.Body, &request); err != nil {
		return err
	}
	turn.stream = strings.HasSuffix(r.URL.Path, ":streamGenerateContent")
	for _, group := range request.Tools {
		for _, tool := range group.FunctionDeclarations {
			turn.Tools = append(turn.Tools, Tool{Name: tool.Name, Description: tool.Description, Schema: tool.ParametersJSONSchema})
		}
	}
	for _, content := range request.Contents {
		for _, part := range content.Parts {
			if result := part.FunctionResponse; result != nil {
				turn.Results = append(turn.Results, result.Response.Output+result.Response.Error)
			}
		}
	}
	return nil
}

func writeGemini(w http.ResponseWriter, turn *Turn, reply *call) {
	part := object{"text": finalAnswer}
	if reply != nil {
		part = object{"functionCall": object{"id": reply.id, "name": reply.tool.Name, "args": reply.arguments}}
	}
	response := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	}
	if turn.stream {
		writeEvents(w, response)
	} else {
		writeJSON(w, response)
	}
}
