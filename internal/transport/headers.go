package transport

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
)

// From revision Stateless on, a POST repeats parts of its body in headers, so
// that a proxy can route it. The two must agree, or the proxy could be misled.

const (
	sessionHeader  = "Mcp-Session-Id"
	revisionHeader = "Mcp-Protocol-Version"
	// unnamedRevision is that of a request that names none in its headers.
	unnamedRevision = "2025-03-26"
)

var revisions = mcp.SupportedProtocolVersions()

func mismatch(format string, args ...any) *Refusal {
	return &Refusal{Err: wire.Errorf(mcp.CodeHeaderMismatch, "header mismatch: "+format, args...), Status: http.StatusBadRequest}
}

// headerRevision returns the revision that h names, or "". One that is too new is
// left for the handler, whose refusal can name the request.
func headerRevision(h http.Header) (string, *Refusal) {
	values := h[revisionHeader]
	revision := strings.Join(values, "")
	switch {
	case len(values) > 1:
		return "", mismatch("the header %s must not be repeated", revisionHeader)
	case revision == "" || revision >= Stateless || slices.Contains(revisions, revision):
		return revision, nil
	}
	err := wire.Errorf(mcp.CodeUnsupportedProtocolVersion, "unsupported protocol version")
	err.Data, _ = json.Marshal(mcp.UnsupportedProtocolVersionData{Supported: revisions, Requested: revision[:min(len(revision), 80)]})
	return "", &Refusal{Err: err, Status: http.StatusBadRequest}
}

// accepts reads the Accept header. A client that sends none is answered in JSON.
func accepts(h http.Header) (takesJSON, takesEvents bool) {
	for _, value := range h["Accept"] {
		if value == "application/json, "+eventStream { // as nearly every client has it
			return true, true
		}
		for media := range strings.SplitSeq(value, ",") {
			media, _, _ = strings.Cut(media, ";")
			switch strings.ToLower(strings.TrimSpace(media)) {
			case "application/json", "application/*":
				takesJSON = true
			case eventStream, "text/*":
				takesEvents = true
			case "*/*":
				return true, true
			}
		}
	}
	return takesJSON || header(h, "Accept") == "", takesEvents
}

// check says why the headers of a POST do not suit its body, if they do not.
func (out *response) check(p *packet, revision string) *Refusal {
	h := out.h.Header
	out.takesJSON, out.takesEvents = accepts(h)
	if p.Batch && revision >= noBatches {
		return &Refusal{Err: errNoBatches, Status: http.StatusBadRequest}
	}
	for i := range p.Messages {
		switch m := &p.Messages[i]; {
		case m.Response:
		case m.IsCall() && !out.takesEvents && (!out.takesJSON || m.Method == methodListen):
			return invalid(http.StatusNotAcceptable, "the header Accept must have application/json and text/event-stream")
		case m.Revision != "" && m.Revision != revision:
			return mismatch("the header %s is %.80q, but the request's _meta has %.80q", revisionHeader, revision, m.Revision)
		case !out.newer:
		case m.IsCall() && m.Revision == "":
			err := wire.Errorf(jsonrpc.CodeInvalidParams, "missing or invalid _meta field %q", mcp.MetaKeyProtocolVersion)
			return &Refusal{Err: err, Status: http.StatusBadRequest}
		default:
			return checkRouting(h, m)
		}
	}
	return nil
}

func checkRouting(h http.Header, m *wire.Message) *Refusal {
	if methods := h["Mcp-Method"]; (m.IsCall() || methods != nil) && (len(methods) != 1 || methods[0] != m.Method) {
		return mismatch("the header Mcp-Method must be sent once, with the request's method %.80q", m.Method)
	}
	name := m.Name
	switch m.Method {
	case "resources/read":
		name = m.URI
	case "tools/call", "prompts/get":
	case "tasks/get", "tasks/update", "tasks/cancel":
		// An SDK that lacks the tasks extension sends no such header, which misleads no proxy.
		if strings.Join(h["Mcp-Name"], "") == "" {
			return nil
		}
		name = wire.Text(wire.Member(m.Params(), "taskId"))
	default:
		return nil
	}
	if sent, ok := onlyValue(h["Mcp-Name"]); !ok || sent != name {
		return mismatch("the header Mcp-Name must be sent once, with the request's name, URI or taskId %.80q", name)
	}
	return nil
}

// onlyValue returns the value of a header that was sent once. A value that a
// header cannot hold is sent in base64.
func onlyValue(values []string) (string, bool) {
	if len(values) != 1 {
		return "", false
	}
	encoded, begins := strings.CutPrefix(values[0], "=?base64?")
	encoded, ends := strings.CutSuffix(encoded, "?=")
	if !begins || !ends {
		return values[0], true
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err == nil
}

// CheckArgumentHeader says why the header Mcp-Param-name does not repeat the
// argument at path, if it does not.
func CheckArgumentHeader(h http.Header, name string, arguments []byte, path []string) *Refusal {
	name = "Mcp-Param-" + name
	value, times := arguments, 1
	for _, step := range path {
		object, found := value, 0
		value = nil
		wire.Members(object, func(key, member []byte) {
			if string(key) == step {
				value, found = member, found+1
			}
		})
		times = max(times, found)
	}
	values := h.Values(name)
	sent, ok := onlyValue(values)
	switch argument := strings.Join(path, "."); {
	case value == nil || string(value) == "null":
		if values != nil {
			return mismatch("the header %s was sent, but the argument %q was not", name, argument)
		}
	case !ok || times > 1 || strings.ContainsFunc(values[0], isUnsafeInHeader) || !repeats(sent, value):
		return mismatch("the header %s must be sent once, with the value of the argument %q", name, argument)
	}
	return nil
}

func isUnsafeInHeader(c rune) bool { return c < ' ' || c > '~' }

// repeats reports whether text is the value of a JSON string, boolean or safe integer.
func repeats(text string, value []byte) bool {
	switch value[0] {
	case '"':
		return text == wire.Text(value)
	case 't', 'f':
		return text == string(value)
	}
	sent, sentErr := strconv.ParseFloat(text, 64)
	number, err := strconv.ParseFloat(string(value), 64)
	return cmp.Or(sentErr, err) == nil && sent == number && max(number, -number) < 1<<53 && number == float64(int64(number))
}
