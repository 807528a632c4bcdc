package replicas

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
)

const (
	newer = "2026-07-28"
	older = "2025-11-25"
)

// object is JSON to be sent.
type object = map[string]any

// caller writes HTTP itself, since runtime/client would hide faults by retrying.
type caller struct {
	web           *http.Client
	key, revision string
	capabilities  object
}

// newCaller returns a person who can be asked questions, in a team of that name.
func (c *cluster) newCaller(t *testing.T, name string) caller {
	key := output(t, c.program, "--db", c.database, "key", "--team", name, "--user", name, "--scopes", "tasks:read,tasks:write")
	return caller{c.web, key, newer, object{"elicitation": object{"form": object{}}}}
}

func (c caller) withTasks() caller {
	c.capabilities = object{"elicitation": c.capabilities["elicitation"], "extensions": object{"io.modelcontextprotocol/tasks": object{}}}
	return c
}

func (c caller) speaking(revision string) caller {
	c.revision = revision
	return c
}

// reply is a response through nginx. Without one, status is 0 and body says why.
type reply struct {
	status        int
	header        http.Header
	body, replica string

	Result result
	Error  struct{ Message string }
}

// result is that of a tool, or a task.
type result struct {
	IsError           bool
	StructuredContent struct {
		ID         int
		Title, CSV string
		Tasks      []struct{ Title string }
		NextCursor string `json:"next_cursor"`
	}
	InputRequests object
	RequestState  string

	TaskID, Status string
	Result         *result
}

func (r reply) String() string { return fmt.Sprintf("%d from %s: %.500s", r.status, r.replica, r.body) }

func (r reply) ok() bool {
	return r.status == http.StatusOK && r.Error.Message == "" && !r.Result.IsError
}

func (r reply) must(t *testing.T) result {
	t.Helper()
	if !r.ok() {
		t.Fatalf("got %v", r)
	}
	return r.Result
}

// send makes a request about name, which is a tool or a task's id.
func (c caller) send(method, name string, params object) reply {
	if c.revision == newer {
		params["_meta"] = object{"io.modelcontextprotocol/protocolVersion": newer, "io.modelcontextprotocol/clientCapabilities": c.capabilities}
	}
	data, _ := json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) // plain values
	req, _ := http.NewRequest(http.MethodPost, "https://"+host+"/mcp", bytes.NewReader(data))      // a constant URL
	req.Header = http.Header{
		"Authorization": {"Bearer " + c.key}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		"Mcp-Protocol-Version": {c.revision}, "Mcp-Method": {method}, "Mcp-Name": {name},
	}
	resp, err := c.web.Do(req)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer resp.Body.Close()
	data, err = io.ReadAll(resp.Body)
	r := reply{status: resp.StatusCode, header: resp.Header, body: string(data), replica: resp.Header.Get("Replica")}
	if resp.Header.Get("Content-Type") == "text/event-stream" {
		_, data, _ = bytes.Cut(data, []byte("data: "))
	}
	if err := cmp.Or(err, json.Unmarshal(data, &r)); err != nil && r.status == http.StatusOK {
		return reply{body: fmt.Sprint(err, " in ", r.body)}
	}
	return r
}

func (c caller) call(tool string, arguments object) reply {
	return c.send("tools/call", tool, object{"name": tool, "arguments": arguments})
}

func (c caller) poll(id string) reply { return c.send("tasks/get", id, object{"taskId": id}) }

// follow polls a task for as long as it is working.
func (c caller) follow(t *testing.T, id string) (task result) {
	t.Helper()
	until(t, "the task "+id+" stops working", func() bool {
		r := c.poll(id)
		if saysToRetry(r) { // after an outage, a pool may still hold a broken connection
			return false
		}
		task = r.must(t)
		return task.Status != "working"
	})
	return task
}
