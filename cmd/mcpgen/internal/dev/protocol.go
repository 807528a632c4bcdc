package dev

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// This file has what a relay must know of MCP so that a host can stay connected through a reload.

const (
	methodInitialize = "initialize"
	methodCancelled  = "notifications/cancelled"
	methodListen     = "subscriptions/listen"
)

// listKinds are the capabilities whose lists a save can change.
var listKinds = []string{"tools", "prompts", "resources"}

// listKeys has the key of the entries in each list's result.
var listKeys = map[string]string{
	"tools/list": "tools", "prompts/list": "prompts", "resources/list": "resources", "resources/templates/list": "resourceTemplates",
}

// session is what a host of a revision before 2026-07-28 has set up with the server.
type session struct {
	setup []*wire.Message // these bring a new process to the same state
}

// standInSession returns a session for older hosts that skip the handshake, which
// a server allows over HTTP but not on stdio.
func standInSession(revision string) session {
	handshake := fmt.Appendf(nil, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":`+
		`{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"mcpgen dev","version":"0"}}}`, revision)
	return session{setup: []*wire.Message{parse(handshake), parse(notification("notifications/initialized"))}}
}

// remember keeps m if a new process will need it.
func (s *session) remember(m *wire.Message) {
	forget := func(method string) {
		s.setup = slices.DeleteFunc(s.setup, func(earlier *wire.Message) bool { return earlier.Method == method && earlier.URI == m.URI })
	}
	switch m.Method {
	case methodInitialize: // it goes first, even if the host sent more before it had the reply
		forget(m.Method)
		s.setup = slices.Insert(s.setup, 0, m)
	case "notifications/initialized", "logging/setLevel", "resources/subscribe":
		forget(m.Method)
		s.setup = append(s.setup, m)
	case "resources/unsubscribe":
		forget("resources/subscribe")
	}
}

func (s *session) isInitialized() bool {
	return len(s.setup) > 0 && s.setup[0].Method == methodInitialize
}

// withAllLists makes the result of a handshake offer every list. A host learns the
// capabilities once, and would otherwise not hear of a first prompt that is added later.
func withAllLists(method string, result []byte) []byte {
	if method == methodInitialize || method == "server/discover" {
		for _, kind := range listKinds {
			result = withField(result, []byte("true"), "capabilities", kind, "listChanged")
		}
	}
	return result
}

// emptyList returns the result to send if the request failed because the server
// lacks a list that [withAllLists] offered. Otherwise it returns nil.
func emptyList(request *wire.Message, failure *jsonrpc.Error) []byte {
	key := listKeys[request.Method]
	if key == "" || failure.Code != jsonrpc.CodeMethodNotFound {
		return nil
	}
	var result []byte
	if request.Revision != "" {
		result = []byte(`{"resultType":"complete","ttlMs":0,"cacheScope":"private"}`)
	}
	return withField(result, []byte("[]"), key)
}

// watchesList reports whether the call subscribes to the changes of a list.
func (c *call) watchesList(kind string) bool {
	return string(field(c.request.Params(), "notifications", kind+"ListChanged")) == "true"
}

// acknowledge tells the host that its subscription has begun. Each process
// acknowledges it anew, and the host hears only the first.
func (c *call) acknowledge(message []byte) {
	if c.acknowledged {
		return
	}
	c.acknowledged = true
	for _, kind := range listKinds {
		if c.watchesList(kind) {
			message = withField(message, []byte("true"), "params", "notifications", kind+"ListChanged")
		}
	}
	c.publish(message)
}

// publish sends a notification on a subscription.
func (c *call) publish(message []byte) {
	c.notify(withField(message, c.hostID(), "params", "_meta", mcp.MetaKeySubscriptionID))
}

// announceListChanges tells each host that the lists have changed, in the way of its revision.
func (r *relay) announceListChanges() {
	for _, kind := range listKinds {
		changed := notification("notifications/" + kind + "/list_changed")
		for _, c := range r.calls {
			if c.acknowledged && c.watchesList(kind) {
				c.publish(changed)
			}
		}
		if r.owner != nil && r.session.isInitialized() {
			r.notifyOwner(changed)
		}
	}
}

// announceUpdates tells each host that the resources that it has subscribed to, such as a page, may have changed.
func (r *relay) announceUpdates() {
	updated := func(uri string) []byte {
		quoted, _ := json.Marshal(uri) // a string cannot fail
		return withField(notification("notifications/resources/updated"), quoted, "params", "uri")
	}
	for _, c := range r.calls {
		var uris []string
		if c.acknowledged && json.Unmarshal(field(c.request.Params(), "notifications", "resourceSubscriptions"), &uris) == nil {
			for _, uri := range uris {
				c.publish(updated(uri))
			}
		}
	}
	for _, m := range r.session.setup {
		if r.owner != nil && m.Method == "resources/subscribe" {
			r.notifyOwner(updated(m.URI))
		}
	}
}

func (r *relay) notifyOwner(message []byte) {
	r.owner.output.addNotification(func() { _ = r.owner.conn.Send(message) }) // the host may have no stream open
}
