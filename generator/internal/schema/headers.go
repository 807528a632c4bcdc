package schema

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/generator/internal/annotations"
	"github.com/mcpgen/mcpgen/generator/internal/diag"
	"github.com/mcpgen/mcpgen/internal/jsonschema"
	"github.com/mcpgen/mcpgen/internal/jsonschema/validator"
)

// headerUses tracks each header= keyword by position. Its entry becomes nil once a tool uses it. The
// others are reported only at the end, because one struct may serve both a tool and a prompt.
type headerUses map[token.Position]*origin

func (h headerUses) note(origins []origin) {
	for i, at := range origins {
		if k, ok := at.value.Rules.Keywords.Get("header"); ok {
			if _, known := h[k.Pos]; !known {
				h[k.Pos] = &origins[i]
			}
		}
	}
}

func (h headerUses) reportUnused(diags *diag.List) {
	for pos, at := range h {
		if at != nil {
			at.report(diags, diag.Finding{Pos: pos, Rule: diag.Header, Message: "header= has no effect here, since clients repeat only a tool's published arguments in headers; remove it"})
		}
	}
}

var (
	headerName = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	// A client finds the value for a header by following properties only.
	headerPointer = regexp.MustCompile(`^(/properties/[^/]+)+$`)
)

const (
	badHeaderName = "is not a valid header name; use letters, digits and -"
	secretHeader  = "would show a write-only value to every proxy; remove one of the two"
)

// checkHeaders applies the protocol's rules for x-mcp-header to a tool's Go input.
func (s *serviceBuilder) checkHeaders(origins []origin) {
	taken := map[string]annotations.Keyword{}
	for _, at := range origins {
		k, ok := at.value.Rules.Keywords.Get("header")
		if !ok {
			continue
		}
		s.headers[k.Pos] = nil
		var fault string
		switch first, again := taken[strings.ToLower(k.Text)]; {
		case !headerName.MatchString(k.Text):
			fault = badHeaderName
		case !headerPointer.MatchString(at.pointer):
			fault = "cannot stand inside a slice, map, union, recursive type or value that may be null; move it to a plain field"
		case at.value.Rules.Keywords.Is("writeOnly"):
			fault = secretHeader
		case again:
			fault = "is also used at " + annotations.Brief(first.Pos) + "; give each argument its own"
		default:
			taken[strings.ToLower(k.Text)] = k
			continue
		}
		at.report(s.diags, diag.Finding{Pos: k.Pos, Rule: diag.Header, Message: fmt.Sprintf("%s %s", k, fault)})
	}
}

// HeaderFaults returns each x-mcp-header in a hand-written schema that the
// protocol forbids, or that would expose a write-only value.
func HeaderFaults(root *jsonschema.Schema) (faults []validator.Fault) {
	taken := map[string]bool{}
	for _, s := range jsonschema.Reachable(root) {
		header, fault := s.Get("x-mcp-header"), ""
		switch name := strings.ToLower(header.Text); {
		case header.Missing():
			continue
		case header.Type != jsonschema.String || !headerName.MatchString(name):
			fault = badHeaderName
		case !headerPointer.MatchString(s.Pointer()):
			fault = "can stand only on a property that is reached through properties alone; move it there"
		case !slices.Contains([]string{"string", "integer", "boolean"}, s.Get("type").Text):
			fault = "needs one type beside it: string, integer or boolean; change the type, or remove it"
		case jsonschema.WriteOnly(s):
			fault = secretHeader
		case taken[name]:
			fault = "is used twice; give each argument its own"
		default:
			taken[name] = true
			continue
		}
		faults = append(faults, validator.Fault{Pointer: s.Pointer() + "/x-mcp-header", Message: "x-mcp-header " + header.JSON() + " " + fault})
	}
	return faults
}
