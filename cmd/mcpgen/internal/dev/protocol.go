package dev

import (
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// This file has what the relay must know of MCP to hide a swap.

const (
	methodInitialize = "initialize"
	methodCancelled  = "notifications/cancelled"
	methodListen     = "subscriptions/listen"
)

// kinds are the capabilities whose lists a save can change.
var kinds = []string{"tools", "prompts", "resources"}

// listKeys has the key of the entries in each list's result.
var listKeys = map[string]string{
	"tools/list": "tools", "prompts/list": "prompts", "resources/list": "resources", "resources/templates/list": "resourceTemplates",
}

// session is what a host of a revision before 2026-07-28 has set up with the server.
type session struct {
	setup []message // brings a new process to the same state
}

func (s *session) remember(m message) {
	forget := func(method string) {
		s.setup = slices.DeleteFunc(s.setup, func(earlier message) bool {
			return earlier.Method == method && string(field(earlier.Params, "uri")) == string(field(m.Params, "uri"))
		})
	}
	switch m.Method {
	case methodInitialize: // a hasty host sends more before it has the answer
		forget(m.Method)
		s.setup = slices.Insert(s.setup, 0, m)
	case "notifications/initialized", "logging/setLevel", "resources/subscribe":
		forget(m.Method)
		s.setup = append(s.setup, m)
	case "resources/unsubscribe":
		forget("resources/subscribe")
	}
}

func (s *session) hasBegun() bool { return len(s.setup) > 0 && s.setup[0].Method == methodInitialize }

// offerAllLists makes a server seem to have every list, if empty. A host learns
// the capabilities once, and would not hear of a first prompt added later.
func offerAllLists(request, answer message) message {
	switch key := listKeys[request.Method]; {
	case answer.Error == nil && (request.Method == methodInitialize || request.Method == "server/discover"):
		for _, kind := range kinds {
			answer.Result = with(answer.Result, raw(true), "capabilities", kind, "listChanged")
		}
	case key != "" && string(field(answer.Error, "code")) == string(raw(jsonrpc.CodeMethodNotFound)):
		empty := map[string]any{key: []string{}}
		if field(request.Params, "_meta", mcp.MetaKeyProtocolVersion) != nil {
			empty["resultType"], empty["ttlMs"], empty["cacheScope"] = "complete", 0, "private"
		}
		answer.Result, answer.Error = raw(empty), nil
	}
	return answer
}

// wants reports whether the call is a subscription to changes of a list.
func (c *call) wants(kind string) bool {
	return string(field(c.request.Params, "notifications", kind+"ListChanged")) == "true"
}

// publish sends a notification on a subscription. Each process acknowledges it,
// and the host hears only the first.
func (c *call) publish(m message) {
	if m.Method == "notifications/subscriptions/acknowledged" {
		if c.acknowledged {
			return
		}
		c.acknowledged = true
		for _, kind := range kinds {
			if c.wants(kind) {
				m.Params = with(m.Params, raw(true), "notifications", kind+"ListChanged")
			}
		}
	}
	m.Params = with(m.Params, c.request.ID, "_meta", mcp.MetaKeySubscriptionID)
	c.out.put(m)
}

// announce tells the host that the lists have changed, in the way of its revision.
func (r *relay) announce() {
	for _, kind := range kinds {
		changed := message{Method: "notifications/" + kind + "/list_changed"}
		if r.session.hasBegun() {
			r.general.put(changed)
		}
		for _, c := range r.calls {
			if c.acknowledged && c.wants(kind) {
				c.publish(changed)
			}
		}
	}
}
