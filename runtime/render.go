package runtime

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/internal/jsonstring"
)

// This file writes the fast path's results. The order of the members and the
// escapes are those of the SDK, so that a client cannot tell the two apart.

// beginReply appends all of a reply that comes before its result.
func beginReply(dst []byte, id jsonrpc.ID) []byte {
	return append(wire.AppendID(append(dst, `{"jsonrpc":"2.0","id":`...), id), `,"result":`...)
}

// appendResult adds to a result what revision 2026-07-28 wants in each: the server's name and the result's type.
func (f *fastRequest) appendResult(dst []byte, rep *reply) (_ []byte, err error) {
	switch {
	case f.method == methodListTools:
		return f.appendTools(dst)
	case rep.result == nil && rep.outcome != OutcomeAsked:
		dst = slices.Grow(dst, len(rep.text)+len(rep.json)*9/4+f.conn.server.envelope)
		dst = f.openResult(dst, rep.problems != nil)
		dst = appendToolResult(dst, rep)
	case rep.encoded != nil && len(rep.result.GetMeta()) == 0:
		dst = append(f.openResult(dst, false), rep.encoded[1:len(rep.encoded)-1]...)
	default:
		return f.appendRareResult(dst, rep)
	}
	if f.isNewer {
		dst = append(dst, `,"resultType":"complete"`...)
	}
	return append(dst, '}'), nil
}

// openResult begins a result with the server's name. If the result has problems,
// which are in _meta too, it leaves that open.
func (f *fastRequest) openResult(dst []byte, hasProblems bool) []byte {
	dst = append(dst, '{')
	if f.isNewer || hasProblems {
		dst = append(dst, `"_meta":{`...)
	}
	if f.isNewer {
		dst = append(append(dst, `"`+mcp.MetaKeyServerInfo+`":`...), f.conn.server.info...)
		if !hasProblems {
			dst = append(dst, '}')
		}
		dst = append(dst, ',')
	}
	return dst
}

// appendToolResult appends the members of a tool's result that is text or JSON.
func appendToolResult(dst []byte, rep *reply) []byte {
	for i, p := range rep.problems {
		if i == 0 {
			dst = append(dst, `"`+problemsKey+`":[`...)
		} else {
			dst = append(dst, ',')
		}
		dst = appendString(append(dst, `{"path":`...), p.Path)
		dst = appendString(append(dst, `,"code":`...), p.Code)
		dst = appendString(append(dst, `,"message":`...), p.Message)
		dst = append(dst, '}')
	}
	if rep.problems != nil {
		dst = append(dst, `]},`...)
	}
	dst = append(dst, `"content":[{"type":"text","text":`...)
	if rep.json == nil {
		dst = append(appendString(dst, rep.text), `}]`...)
		if rep.isFailure() {
			dst = append(dst, `,"isError":true`...)
		}
		return dst
	}
	const between = `}],"structuredContent":`
	text := unsafe.String(unsafe.SliceData(rep.json), len(rep.json)) // which is not kept
	if !needsStandardEscapes(text) {
		return append(append(jsonstring.Append(dst, text), between...), text...)
	}
	buffer := bytes.NewBuffer(append(appendString(dst, text), between...))
	json.HTMLEscape(buffer, rep.json)
	return buffer.Bytes()
}

func encodeTextPrompt(text string) []byte {
	dst := append(make([]byte, 0, len(text)+96), `{"messages":[{"content":{"type":"text","text":`...)
	return append(appendString(dst, text), `},"role":"user"}]}`...)
}

func isPlainText(c *mcp.ResourceContents) bool {
	return c.Text != "" && c.MIMEType != "" && c.Blob == nil && c.Meta == nil
}

// encodeTextResource writes a result whose only part is plain text.
func encodeTextResource(res *mcp.ReadResourceResult) []byte {
	c := res.Contents[0]
	dst := append(make([]byte, 0, len(c.Text)+len(c.URI)+128), `{"ttlMs":`...)
	dst = appendString(append(strconv.AppendInt(dst, int64(res.TTLMs), 10), `,"cacheScope":`...), res.CacheScope)
	dst = appendString(append(dst, `,"contents":[{"uri":`...), c.URI)
	dst = appendString(append(dst, `,"mimeType":`...), c.MIMEType)
	dst = appendString(append(dst, `,"text":`...), c.Text)
	return append(dst, `}]}`...)
}

func appendString(dst []byte, s string) []byte {
	if needsStandardEscapes(s) || !utf8.ValidString(s) {
		quoted, _ := json.Marshal(s) // a string cannot fail
		return append(dst, quoted...)
	}
	return jsonstring.Append(dst, s)
}

// needsStandardEscapes reports whether s has something that encoding/json writes
// differently from package jsonstring. A search for each is much faster than one for any.
func needsStandardEscapes(s string) bool {
	for _, special := range [...]string{"<", ">", "&", "\b", "\f", "\u2028", "\u2029"} {
		if strings.Contains(s, special) {
			return true
		}
	}
	return false
}

// appendRareResult has the SDK's types write a result with a _meta or questions of its own.
func (f *fastRequest) appendRareResult(dst []byte, rep *reply) ([]byte, error) {
	rest := *rep
	rest.questions = nil // they come after the type
	res, _ := rest.sdkResult(f.method)
	meta := res.GetMeta()
	if _, isNamed := meta[mcp.MetaKeyServerInfo]; f.isNewer && !isNamed {
		if meta == nil {
			meta = mcp.Meta{}
		}
		meta[mcp.MetaKeyServerInfo] = f.conn.server.info
		res.SetMeta(meta)
	}
	data, err := marshalResult(res)
	if err != nil || !f.isNewer {
		return append(dst, data...), err
	}
	dst = append(dst, data[:len(data)-1]...)
	if rep.outcome != OutcomeAsked {
		return append(dst, `,"resultType":"complete"}`...), nil
	}
	dst = append(dst, `,"resultType":"input_required"`...)
	if rep.questions != nil {
		data, err = json.Marshal(rep.questions)
		dst = append(append(dst, `,"inputRequests":`...), data...)
	}
	return append(dst, '}'), err
}

// appendTools appends a list from each tool's JSON, which is made only once.
func (f *fastRequest) appendTools(dst []byte) ([]byte, error) {
	tools, size := make([][]byte, len(f.page.entries)), 0
	for i, e := range f.page.entries {
		var err error
		if tools[i], err = e.listed(); err != nil {
			return nil, err
		}
		size += len(tools[i]) + 1
	}
	dst = append(slices.Grow(dst, size+2*f.conn.server.envelope), '{')
	if f.isNewer {
		dst = append(dst, `"resultType":"complete","_meta":{"`+mcp.MetaKeyServerInfo+`":`...)
		dst = append(append(dst, f.conn.server.info...), `},`...)
	}
	dst = strconv.AppendQuote(append(dst, `"ttlMs":0,"cacheScope":`...), f.page.cacheScope)
	if f.page.next != "" {
		dst = strconv.AppendQuote(append(dst, `,"nextCursor":`...), f.page.next)
	}
	dst = append(dst, `,"tools":[`...)
	for i, tool := range tools {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, tool...)
	}
	return append(dst, `]}`...), nil
}
