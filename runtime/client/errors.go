package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// ErrMayHaveRun is wrapped by the error of a call whose reply was lost, and which was
// not repeated because it could take effect twice.
var ErrMayHaveRun = errors.New("the call may have run, so it was not repeated")

// ToolError is a tool's error result.
type ToolError struct{ Result Result }

func (e *ToolError) Error() string {
	return cmp.Or(e.Result.Text(), "the tool failed and did not say why")
}

// Problem is one thing wrong with a request's arguments.
type Problem struct {
	Path    string `json:"path"` // a JSON Pointer
	Code    string `json:"code"` // the schema keyword that failed, or unknown, duplicate or invalid
	Message string `json:"message"`
}

// ArgumentError reports that an mcpgen server rejected the arguments of a tool,
// prompt or resource. It wraps a [*ToolError] or a [*jsonrpc.Error]. Other servers
// return only those.
type ArgumentError struct {
	Problems []Problem
	cause    error
}

func (e *ArgumentError) Error() string { return e.cause.Error() }
func (e *ArgumentError) Unwrap() error { return e.cause }

// withProblems returns err as an ArgumentError if list, which is JSON, has problems.
func withProblems(err error, list []byte) error {
	var problems []Problem
	if json.Unmarshal(list, &problems) != nil || len(problems) == 0 {
		return err
	}
	return &ArgumentError{Problems: problems, cause: err}
}

// withProblemsFromData returns a protocol error as an ArgumentError if its data lists problems.
func withProblemsFromData(err error) error {
	var data struct{ Problems json.RawMessage }
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); !ok || json.Unmarshal(refusal.Data, &data) != nil {
		return err
	}
	return withProblems(err, data.Problems)
}

// StatusError is an HTTP response with an error status.
type StatusError struct {
	Status int
	// RetryAfter is how long the server asked the client to wait, or 0.
	RetryAfter time.Duration
	// Challenge is the WWW-Authenticate header, which says where to get a token and with which scopes.
	Challenge string

	reason     string // the message in the response's body
	authorized bool   // the request had an Authorization header
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", e.Status, http.StatusText(e.Status)))
	if e.reason != "" && !strings.EqualFold(e.reason, http.StatusText(e.Status)) {
		text += fmt.Sprintf(" (%q)", e.reason)
	}
	if advice := e.advice(); advice != "" {
		text += "; " + advice
	}
	return text
}

func (e *StatusError) advice() string {
	var needs string
	if scope := challengeParameter(e.Challenge, "scope"); scope != "" {
		needs = fmt.Sprintf(" with the scope %q", scope)
	}
	if metadata := challengeParameter(e.Challenge, "resource_metadata"); metadata != "" {
		needs += fmt.Sprintf(" (%q says who issues them)", metadata)
	}
	switch {
	case e.Status == http.StatusUnauthorized && e.authorized:
		return "it does not accept these credentials, which may have expired; get a new token" + needs
	case e.Status == http.StatusUnauthorized:
		return `send the header "Authorization: Bearer TOKEN", for a token` + needs + " that the server accepts"
	case e.Status == http.StatusForbidden && needs != "":
		return "get a token" + needs
	case e.Status == http.StatusForbidden:
		return "this caller is not allowed; use credentials that are, or ask the server's owner for access"
	case e.Status == http.StatusNotFound:
		return "check the URL's path: most servers use /mcp"
	case e.RetryAfter > 0:
		return fmt.Sprintf("try again in %v", e.RetryAfter.Round(time.Second))
	}
	return ""
}

var challengeParameters = regexp.MustCompile(`([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))`)

func challengeParameter(challenge, name string) string {
	for _, match := range challengeParameters.FindAllStringSubmatch(challenge, -1) {
		if strings.EqualFold(match[1], name) {
			return match[2] + match[3]
		}
	}
	return ""
}

// secrets lists text that errors must not show, even if a server echoes it.
type secrets []string

// add records a value and each of its words, such as the token in "Bearer TOKEN".
// It skips words too short to be credentials, since hiding them would garble messages.
func (s *secrets) add(value string) {
	const shortest = len("Bearer") + 1
	words := strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" ;=", r) })
	*s = append(*s, slices.DeleteFunc(append(words, value), func(word string) bool { return len(word) < shortest })...)
	slices.SortFunc(*s, func(a, b string) int { return len(b) - len(a) })
}

func (s secrets) hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[hidden]")
	}
	return text
}

func (c *Client) hideSecrets(err error) error {
	if text := c.secrets.hide(err.Error()); text != err.Error() {
		return &redactedError{text, err}
	}
	return err
}

type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }
func (e *redactedError) Unwrap() error { return e.cause }
