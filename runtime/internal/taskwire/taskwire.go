// Package taskwire has the messages of the protocol's tasks extension, which
// the SDK lacks.
package taskwire

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime/taskstore"
)

// Extension is the key among capabilities.
const Extension = "io.modelcontextprotocol/tasks"

// The methods.
const (
	Get    = "tasks/get"
	Update = "tasks/update"
	Cancel = "tasks/cancel"
)

// Methods lists them.
var Methods = []string{Get, Update, Cancel}

// ProgressKey is where in a task's _meta its progress stands in numbers. The
// protocol has only text for it.
const ProgressKey = "mcpgen/progress"

// Params are those of all three methods.
type Params struct {
	mcp.ParamsBase
	ID        string                     `json:"taskId"`
	Responses map[string]json.RawMessage `json:"inputResponses,omitzero"`
}

// Result is the reply to a call that became a task, and to Get. The other
// methods' has only its Type.
type Result struct {
	mcp.ResultBase
	Type string `json:"resultType"`

	ID            string           `json:"taskId,omitempty"`
	Status        taskstore.Status `json:"status,omitempty"`
	StatusMessage string           `json:"statusMessage,omitempty"`
	Created       string           `json:"createdAt,omitempty"`
	Updated       string           `json:"lastUpdatedAt,omitempty"`
	TTL           int64            `json:"ttlMs,omitempty"`
	PollInterval  int64            `json:"pollIntervalMs,omitempty"`

	Requests map[string]json.RawMessage `json:"inputRequests,omitempty"`
	Result   json.RawMessage            `json:"result,omitempty"`
	Error    *jsonrpc.Error             `json:"error,omitempty"`
}

// The values of [Result.Type].
const (
	TypeTask     = "task"
	TypeComplete = "complete"
)

// Convert reads the JSON of from into to.
func Convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
