package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go"
)

const (
	succeeds = false
	fails    = true

	oneBook = `{"customer": "Asha", "lines": [{"sku": "BK-204", "quantity": 1}]}`
)

func TestWhereIsMyOrder(t *testing.T) {
	c := startConversation(t, "Where is order PT-1041?", "", example(t, "bookstore"), example(t, "tasks"))
	first, err := json.Marshal(c.request)
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, string(first), "Where is order PT-1041?", "Paper Trail", `"tasks__create_task"`, `"pattern":"^PT-[0-9]{4,}$"`)

	c.call("bookstore__order_status", `{"order_id": "PT-1041"}`, succeeds, `"status":"shipped"`, `"carrier":"Delhivery"`)
	if screen, want := c.end("It is with Delhivery."), `> bookstore__order_status {"order_id":"PT-1041"}`+"\n"; screen != want {
		t.Errorf("the user saw %q, want %q", screen, want)
	}
}

func TestBadCallIsMendedInOneRetry(t *testing.T) {
	c := startConversation(t, "Order a copy of BK-204 for Asha.", "y\n YES \r\n", example(t, "bookstore"))
	c.call("bookstore__place_order", `{"custmer": "Asha", "lines": [{"sku": "204", "quantity": 0}]}`, fails,
		"3 problems", `did you mean "customer"?`, `such as "BK-204"`, "must be at least 1")
	c.call("bookstore__place_order", oneBook, succeeds, `"status":"placed"`)
	c.end("It is ordered.")
}

func TestRefusedCallIsNotMade(t *testing.T) {
	c := startConversation(t, "Remind me to pay the rent.", "n\n\nyes, but later\n", example(t, "tasks"))
	for range 4 { // The last prompt reads the end of input.
		c.call("tasks__create_task", `{"title": "Pay the rent"}`, fails, errRefused.Error())
	}
	c.call("tasks__list_tasks", `{}`, succeeds, `"tasks":[]`)
	wantAll(t, c.end("I have added nothing."), `> tasks__create_task {"title":"Pay the rent"}`+"\nAllow this call? [y/N]")
}

func TestServerAsksTheUser(t *testing.T) {
	c := startConversation(t, "Order BK-204. No, cancel that.", "y\n"+"y\n\n"+"y\nI have it already\n", example(t, "bookstore"))
	c.call("bookstore__place_order", oneBook, succeeds, "PT-1043")
	c.call("bookstore__cancel_order", `{"order_id": "PT-1043"}`, fails, "declined")
	c.call("bookstore__cancel_order", `{"order_id": "PT-1043"}`, succeeds, `"status":"cancelled"`)
	wantAll(t, c.end("It is cancelled."), "Why are you cancelling PT-1043?\nreason: ")
}

func TestOtherServersOutliveOneThatDies(t *testing.T) {
	bookstore := example(t, "bookstore")
	c := startConversation(t, "Where is order PT-1041?", "y\n", bookstore, example(t, "absent"), example(t, "tasks"))
	if err := bookstore.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	c.call("bookstore__order_status", `{"order_id": "PT-1041"}`, fails, "the server exited")
	c.call("absent__anything", `{}`, fails, `no tool is named "absent__anything"`)
	c.call("tasks__create_task", `{"title": "Look up PT-1041"}`, succeeds, "Look up PT-1041")
	wantAll(t, c.end("The bookstore is down, so I made a task."), "Going on without absent")
}

func TestCallInACutReplyIsNotMade(t *testing.T) {
	c := startConversation(t, "Order BK-204.", "y\n", example(t, "bookstore"))
	c.fail(reply{anthropic.StopReasonMaxTokens, []anthropic.ContentBlockParamUnion{toolUse("toolu_1", "bookstore__place_order", oneBook)}}, "max_tokens")
	if c.screen.Len() > 0 {
		t.Errorf("the user saw %q", &c.screen)
	}
}

func TestEndlessCallsAreStopped(t *testing.T) {
	c := startConversation(t, "Where is order PT-1041?", "", example(t, "bookstore"))
	for range maxTurns - 1 {
		c.call("bookstore__order_status", `{}`, fails, "order_id")
	}
	c.fail(reply{anthropic.StopReasonToolUse, []anthropic.ContentBlockParamUnion{toolUse("toolu_0", "bookstore__order_status", `{}`)}}, "no answer after 20 turns")
}

func TestServersDoNotGetTheKey(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", fakeKey)
	bookstore := example(t, "bookstore")
	startConversation(t, "Hello.", "", bookstore).end("Hello.")
	if slices.Contains(bookstore.cmd.Environ(), "ANTHROPIC_API_KEY="+fakeKey) {
		t.Error("the server's environment has the key")
	}
}

func TestTextCannotSteerTheTerminal(t *testing.T) {
	var screen strings.Builder
	newTerminal(strings.NewReader(""), &screen).say("%s", "é\x1b[2K\r\u009b\u202e\n")
	if got, want := screen.String(), "é\ufffd[2K\ufffd\ufffd\ufffd\n\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
